config:
  # A resource that names no provider would go to whichever cluster or cloud the shell points at.
  pulumi:disable-default-providers: [azure-native, kubernetes, openstack]
