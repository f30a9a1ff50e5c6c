package proxmoxattr_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/url"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

func ExampleClient() {
	// A real transport adds the node's address and a token, and waits for tasks.
	transport := func(_ context.Context, method, path string, form url.Values) ([]byte, error) {
		if method != http.MethodGet {
			fmt.Println(method, path, form)
		}
		return []byte(`{"data": [
			{"key": "digest", "value": "ab"},
			{"key": "scsi0", "value": "local-lvm:vm-100-disk-0,size=32G"}]}`), nil
	}
	ctx, config := context.Background(), computeattr.MustParse(`{"scsi0": "ceph:32", "cores": 4}`)

	client := proxmoxattr.Client(transport)
	remote, err := client.Read(ctx, "100")
	if err != nil {
		log.Fatal(err)
	}
	plan, err := proxmoxattr.Rules().Plan(computeattr.Input{Config: config, Remote: remote})
	if err != nil {
		log.Fatal(err)
	}
	if err := client.Update(ctx, "100", plan); err != nil {
		log.Fatal(err)
	}
	// Output:
	// POST /qemu/100/config map[cores:[4] digest:[ab]]
	// POST /qemu/100/move_disk map[disk:[scsi0] storage:[ceph]]
}

func ExampleVolumes() {
	config := computeattr.MustParse(`{
		"net0": "virtio=BC:24:11:00:00:0A,bridge=vmbr0", "scsihw": "lsi",
		"scsi0": "local-lvm:vm-100-disk-0,size=32G", "unused0": "ceph:vm-100-disk-0",
		"ide0": "local-lvm:vm-100-cloudinit,media=cdrom", "ide2": "local:iso/a.iso,media=cdrom"}`)
	fmt.Println(proxmoxattr.Volumes(config))
	fmt.Println(proxmoxattr.MACs(config))
	// Output:
	// map[scsi0:local-lvm:vm-100-disk-0 unused0:ceph:vm-100-disk-0]
	// map[net0:BC:24:11:00:00:0A]
}

// Renaming a disk's key makes a new, blank disk.
func ExampleWarnings() {
	plan, err := proxmoxattr.Rules().Plan(computeattr.Input{
		Previous: computeattr.MustParse(`{"scsi0": "tank:8", "scsi1": "tank:32"}`),
		Config:   computeattr.MustParse(`{"scsi0": "ceph:8", "scsi2": "tank:32"}`),
		Remote:   computeattr.MustParse(`{"scsi0": "tank:vm-100-disk-0,size=8G", "scsi1": "tank:vm-100-disk-1,size=32G"}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(proxmoxattr.Warnings(plan))
	// Output: [scsi1 will be detached. Its volume, tank:vm-100-disk-1, stays as an unused disk until the guest is destroyed.]
}

func ExamplePending() {
	config, err := proxmoxattr.Parse([]byte(`{"data": [
		{"key": "digest", "value": "ab"},
		{"key": "cores", "value": 2, "pending": 4}]}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(config, proxmoxattr.Pending(config))
	// Output: {"current":{"cores":"2"},"digest":"ab","cores":4} [cores]
}
