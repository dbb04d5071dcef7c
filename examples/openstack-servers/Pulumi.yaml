name: openstack-servers
description: GPU servers on OpenStack, with no Kubernetes
runtime: nodejs
main: index.ts
