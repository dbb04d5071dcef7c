# As release-2.yaml, for the keys that split a platform.
name: rules

parts:
  clusters: [clusters, datasets]
  teams: { holds: [organizations.research], per: organization }
  tenants: { holds: [projects], shards: 2 }

clusters:
  train: { existing: { context: train } }

organizations:
  research: {}

projects:
  vision: { organization: research, clusters: { train: { cpu: 4 } } }
  speech: { clusters: { train: { cpu: 4 } } }
