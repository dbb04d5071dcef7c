import json, os
from nova.virt import fake

GPUS = int(os.environ["LAB_GPUS"])

class Driver(fake.FakeDriver):
    """Nova's fake hypervisor, plus GPUs as PCI devices and as Placement inventory, and SR-IOV functions."""
    vcpus, memory_mb = 4096, 16 << 20

    def get_host_ip_addr(self):
        return "127.0.0.1"

    def get_available_resource(self, nodename):
        gpus = [dict(address=f"0000:{bus + 1:02x}:00.0", vendor_id="10de", product_id="2330",
                     dev_type="type-PCI", numa_node=0, label="gpu") for bus in range(GPUS)]
        functions = [dict(address=f"0000:f0:00.{n + 1}", parent_addr="0000:f0:00.0", vendor_id="15b3",
                          product_id="101e", dev_type="type-VF", numa_node=0, label="vf") for n in range(4)]
        return dict(super().get_available_resource(nodename),
                    pci_passthrough_devices=json.dumps(gpus + functions))

    def update_provider_tree(self, tree, nodename, allocations=None):
        super().update_provider_tree(tree, nodename, allocations)
        pool = dict(total=GPUS, max_unit=GPUS, min_unit=1, step_size=1,
                    reserved=0, allocation_ratio=1.0)
        tree.update_inventory(nodename, dict(tree.data(nodename).inventory, VGPU=pool, PGPU=pool))
