# A change to local.yaml, to try `gpu-platform diff` on.
extends: local.yaml

clusters:
  train:
    pools:
      slices:
        sharing: { mig: { 1g.10gb: 6 } }

projects:
  speech:
    members: { admins: [group:everyone] }
    podSecurity: privileged
