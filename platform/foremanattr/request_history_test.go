package foremanattr_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
)

// Each case is an edit after an apply of applied, which Foreman answered with echo.
func TestRequestsAfterAnApply(t *testing.T) {
	const twoDisks = `"0":{"id":"d0","size_gb":10},"1":{"id":"d1","size_gb":20}`
	const scsi0 = `"id":"scsi0","volid":"t:d0","storage":"t","size":"32"`
	for name, c := range map[string]struct {
		flavor                foremanattr.Flavor
		applied, echo, remote string
		config, want, refusal string
	}{
		"a disk grows after the one before it went": {
			flavor: foremanattr.VSphere, applied: disks(`"0":{"size_gb":10},"1":{"size_gb":20}`), echo: disks(twoDisks),
			remote: disks(`"0":{"id":"d1","size_gb":20}`), config: disks(`"0":{"size_gb":10},"1":{"size_gb":25}`),
			want: disks(`"0":{"id":"d1","size_gb":25}`),
		},
		"one of two disks goes, and the other grows": {
			flavor: foremanattr.VSphere, applied: disks(`"0":{"size_gb":10},"1":{"size_gb":20}`), echo: disks(twoDisks),
			config: disks(`"0":{"size_gb":30}`), refusal: "^/volumes_attributes: there is no telling",
		},
		"two disks change places": {
			flavor: foremanattr.VSphere, applied: disks(`"0":{"size_gb":10},"1":{"size_gb":20}`), echo: disks(twoDisks),
			config: disks(`"0":{"size_gb":20},"1":{"size_gb":10}`), refusal: "^/volumes_attributes: .*no update moves an item",
		},
		"the user describes the profile's disk": {
			flavor: foremanattr.VSphere, applied: disks(`"1":{"size_gb":20}`), echo: disks(twoDisks),
			config: disks(`"0":{"size_gb":10},"1":{"size_gb":20}`), want: `{}`,
		},
		"a new item grows nobody else's disk": {
			flavor: foremanattr.VSphere, applied: disks(`"0":{"size_gb":10}`), echo: disks(twoDisks),
			config: disks(`"0":{"size_gb":10},"1":{"size_gb":50}`), refusal: "^/volumes_attributes/1/size_gb: .*not yours yet",
		},
		"two disks change places on oVirt": {
			flavor: foremanattr.Generic, applied: disks(`"0":{"size_gb":10},"1":{"size_gb":20}`), echo: disks(twoDisks),
			config: disks(`"0":{"size_gb":20},"1":{"size_gb":10}`), refusal: "^/volumes_attributes: .*no update moves an item",
		},
		"a first disk beside the template's": {
			flavor: foremanattr.Generic, applied: `{"cores":2}`, echo: disks(twoDisks),
			config: disks(`"0":{"size_gb":50}`), want: disks(`"2":{"size_gb":50}`),
		},
		"a NIC whose network came back as an id is not added again": {
			flavor: foremanattr.Generic, applied: nics(`"0":{"network":"lab"}`), echo: nics(`"0":{"compute_attributes":{"network":"1f"}}`),
			config: nics(`"0":{"network":"lab"},"1":{"network":"dmz"}`), want: nics(`"1":{"network":"dmz"}`),
		},
		"an option does not carry the size and storage that a clone ignored": {
			flavor: foremanattr.Proxmox, applied: disks(`"0":{"id":"scsi0","storage":"u","size":8}`), echo: sentDisks(`"0":{` + scsi0 + `}`),
			config: disks(`"0":{"id":"scsi0","storage":"u","size":8,"cache":"unsafe"}`), want: sentDisks(`"0":{` + scsi0 + `,"cache":"unsafe","backup":""}`),
		},
		"a disk that moved in the list moves and changes at once": {
			flavor: foremanattr.Proxmox, applied: disks(`"0":{"cdrom":"none"},"1":{"id":"scsi0","storage":"t"}`), echo: sentDisks(`"0":{"cdrom":"none"},"1":{` + scsi0 + `}`),
			config: disks(`"0":{"id":"scsi0","storage":"u","cache":"unsafe"},"1":{"cdrom":"none"}`), refusal: "^/volumes_attributes/0: .*only one",
		},
		"a slot that is taken by a disk that the user drops": {
			flavor: foremanattr.Proxmox, applied: disks(`"0":{"id":"scsi0"}`), echo: sentDisks(`"0":{` + scsi0 + `}`),
			config: disks(`"0":{"id":"scsi0","cdrom":"none"}`), refusal: "^/volumes_attributes/0: ",
		},
		"a mount path that reads like the old one": {
			flavor: foremanattr.Proxmox, applied: disks(`"0":{"id":"mp0","mp":"/srv/my-data"}`), echo: sentDisks(`"0":{"id":"mp0","volid":"t:d1","mp":"/srv/my"}`),
			config: disks(`"0":{"id":"mp0","mp":"/srv/my"}`),
			want: sentDisks(`"0":{"id":"mp0","volid":"t:d1","mp":"/srv/my","storage_type":"hard_disk","controller":"mp","device":"0",
				"storage":"","size":"","cache":"","backup":""}`),
		},
		"an array hides which disk goes": {
			flavor: foremanattr.Proxmox, applied: disks(`"0":{"id":"scsi0"},"1":{"id":"scsi1"}`),
			echo:   `{"node_id":"a","volumes_attributes":[{` + scsi0 + `},{"id":"scsi1","volid":"t:d1"}]}`,
			config: disks(`"0":{"id":"scsi1"}`), refusal: "^/volumes_attributes/0: another item would take",
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := c.flavor.Rules().Plan(computeattr.Input{
				Applied: blob(c.applied), Echo: blob(c.echo), Config: blob(c.config), Remote: blob(cmp.Or(c.remote, c.echo)),
			})
			require.NoError(t, err)
			request, err := c.flavor.UpdateRequest(plan)
			if c.refusal != "" {
				assert.Regexp(t, c.refusal, err, request.String())
				return
			}
			require.NoError(t, err)
			assert.JSONEq(t, c.want, request.String())
		})
	}
}
