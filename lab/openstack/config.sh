# shellcheck shell=bash
# Writes each service's configuration. Most default to all interfaces, so each is bound to loopback.

db() { echo "mysql+pymysql://lab:$PASSWORD@127.0.0.1:${PORT[mariadb]}/$1"; }

# conf SERVICE [SECTION...]: write SERVICE.conf from the common settings and standard input.
# Each SECTION named gets the admin credentials, for calls to other services.
conf() {
  local name=$1 section; shift
  mkdir -p "data/$name"
  {
    for section; do
      printf '%s\n' "[$section]" auth_type=password "auth_url=$(url keystone)/v3" \
        username=admin "password=$PASSWORD" project_name=admin \
        user_domain_id=default project_domain_id=default region_name=RegionOne
    done
    cat - /dev/fd/3 3<&0 <<EOF
[DEFAULT]
host=lab
my_ip=127.0.0.1
state_path=$DIR/data/$name
transport_url=rabbit://lab:$PASSWORD@127.0.0.1:${PORT[rabbitmq]}/
[database]
connection=$(db "$name")
[oslo_concurrency]
lock_path=$DIR/data/$name
[oslo_messaging_notifications]
driver=noop
[keystone_authtoken]
www_authenticate_uri=$(url keystone)/v3
service_token_roles=admin
service_token_roles_required=true
EOF
  } >"etc/$name.conf"
}

write_config() {
  cat >etc/mariadb.cnf <<EOF
[mysqld]
user=$(id -un)
bind-address=127.0.0.1
port=${PORT[mariadb]}
datadir=$DIR/data/mariadb
tmpdir=$DIR/tmp
socket=mariadb.sock
skip-name-resolve
max-connections=1000
character-set-server=utf8mb3
# Throwaway data: trade durability for quick schema migrations.
debug-no-sync
innodb-flush-log-at-trx-commit=0
innodb-doublewrite=0
innodb-file-per-table=0
innodb-log-file-size=32M
EOF
  {
    printf 'CREATE DATABASE IF NOT EXISTS %s;\n' \
      keystone glance placement neutron nova nova_api nova_cell0 octavia cinder
    echo "GRANT ALL ON *.* TO lab@'127.0.0.1' IDENTIFIED BY '$PASSWORD';"
    # Heartbeats from the last run must not pass for readiness.
    $FRESH || echo "UPDATE nova.services SET last_seen_up = '2000-01-01';"
  } >etc/mariadb.sql

  cat >etc/rabbitmq.conf <<EOF
listeners.tcp.1 = 127.0.0.1:${PORT[rabbitmq]}
distribution.listener.interface = 127.0.0.1
default_user = lab
default_pass = $PASSWORD
EOF

  conf keystone <<EOF
[identity]
password_hash_rounds=4
[token]
expiration=14400
[fernet_tokens]
key_repository=$DIR/data/keystone/fernet
[fernet_receipts]
key_repository=$DIR/data/keystone/fernet
[credential]
key_repository=$DIR/data/keystone/credential
# One process, so an in-memory cache stays coherent.
[cache]
enabled=true
backend=dogpile.cache.memory_pickle
EOF

  cp $SHARE/schema-image.json etc/
  conf glance keystone_authtoken <<EOF
[DEFAULT]
bind_host=127.0.0.1
bind_port=${PORT[glance]}
workers=1
enabled_import_methods=[glance-direct]
node_staging_uri=file://$DIR/data/glance/staging
image_cache_dir=$DIR/data/glance/cache
[paste_deploy]
flavor=keystone
config_file=$SHARE/glance-api-paste.ini
[glance_store]
stores=file
filesystem_store_datadir=$DIR/data/glance/images
EOF

  conf placement keystone_authtoken <<EOF
[placement_database]
connection=$(db placement)
EOF

  conf neutron keystone_authtoken nova placement <<EOF
[DEFAULT]
bind_host=127.0.0.1
bind_port=${PORT[neutron]}
api_paste_config=$SHARE/neutron-api-paste.ini
api_workers=2
rpc_workers=1
rpc_state_report_workers=0
core_plugin=ml2
service_plugins=router
dhcp_agent_notification=false
network_auto_schedule=false
router_auto_schedule=false
[ml2]
type_drivers=flat,vlan,vxlan
tenant_network_types=vxlan
mechanism_drivers=lab
extension_drivers=port_security
[ml2_type_flat]
flat_networks=public
[ml2_type_vlan]
network_vlan_ranges=physnet1
[ml2_type_vxlan]
vni_ranges=1:1000
EOF

  conf nova keystone_authtoken service_user neutron placement <<EOF
[DEFAULT]
enabled_apis=osapi_compute
osapi_compute_listen=127.0.0.1
osapi_compute_listen_port=${PORT[nova]}
osapi_compute_workers=1
compute_driver=lab_nova.Driver
instances_path=$DIR/data/nova
allow_resize_to_same_host=true
periodic_fuzzy_delay=0
[api_database]
connection=$(db nova_api)
[wsgi]
api_paste_config=$SHARE/nova-api-paste.ini
[service_user]
send_service_user_token=true
[conductor]
workers=1
[scheduler]
workers=1
discover_hosts_in_cells_interval=2
[filter_scheduler]
enabled_filters=ComputeFilter,ImagePropertiesFilter,ServerGroupAffinityFilter,ServerGroupAntiAffinityFilter,PciPassthroughFilter
[pci]
device_spec={"vendor_id":"10de","product_id":"2330"}
device_spec={"vendor_id":"15b3","product_id":"101e","physical_network":"physnet1"}
alias={"name":"gpu","vendor_id":"10de","product_id":"2330","device_type":"type-PCI"}
[vnc]
enabled=false
EOF
  local n
  for n in $(seq "$HOSTS"); do # compute hosts must not be given a database
    sed "/^connection=/d; s/^host=.*/host=compute$n/" etc/nova.conf >"etc/nova-compute.$n.conf"
  done

  # The API uses the real network driver, so a VIP is a Neutron port that can take a floating IP.
  conf octavia keystone_authtoken service_auth <<EOF
[api_settings]
enabled_provider_drivers=amphora:Amphora,octavia:Amphora
[oslo_messaging]
topic=octavia_prov
[controller_worker]
network_driver=allowed_address_pairs_driver
amphora_driver=amphora_noop_driver
compute_driver=compute_noop_driver
image_driver=image_noop_driver
client_ca=$DIR/data/octavia/ca.pem
[certificates]
cert_manager=local_cert_manager
storage_path=$DIR/data/octavia
ca_certificate=$DIR/data/octavia/ca.pem
ca_private_key=$DIR/data/octavia/ca.key
EOF
  sed 's/^network_driver=.*/network_driver=lab/' etc/octavia.conf >etc/octavia-worker.conf

  conf cinder keystone_authtoken service_user nova <<EOF
[DEFAULT]
osapi_volume_listen=127.0.0.1
osapi_volume_listen_port=${PORT[cinder]}
osapi_volume_workers=1
api_paste_config=$SHARE/cinder-api-paste.ini
resource_query_filters_file=$SHARE/resource_filters.json
glance_api_servers=$(url glance)
enabled_backends=lab
# The scheduler can miss the first capacity report; by default the next is a minute later.
periodic_fuzzy_delay=0
periodic_interval=3
backend_stats_polling_interval=3
[lab]
volume_driver=lab_cinder.Driver
EOF

  cat >clouds.yaml <<EOF
clouds:
  lab:
    region_name: RegionOne
    identity_api_version: "3"
    auth:
      auth_url: $(url keystone)/v3
      username: admin
      password: "$PASSWORD"
      project_name: admin
      user_domain_name: Default
      project_domain_name: Default
EOF
}
