package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

// userDisk is a disk in a configuration. On vSphere the user does not know its id.
type userDisk struct {
	id   string
	size int
}

// diskHistory edits a host's list of disks, while somebody at the console shifts Foreman's numbers.
type diskHistory struct {
	*hostDriver
	resource int
	random   *rand.Rand
	disks    []userDisk
	made     int
}

// The oracle is the hypervisor: each disk, by its id, has the user's size or is as it was.
func TestHostDiskHistories(t *testing.T) {
	for seed := range *hostHistories / 5 {
		resource := []int{fakeforeman.VSphere, fakeforeman.Proxmox}[seed%2]
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := diskHistory{hostDriver: newHostDriver(t), resource: resource, random: rand.New(rand.NewPCG(seed, 2))}
			for range 3 {
				h.add()
			}
			require.Zero(t, h.Apply(h.Plan(h.config())))
			for i := range h.disks {
				if resource == fakeforeman.VSphere {
					h.disks[i].id = vmFacts(t, h.foreman, "web")[fmt.Sprintf("disk%d.id", i)]
				}
			}
			for range 8 {
				h.step()
			}
		})
	}
}

// add makes twins often, since they are the hardest to tell apart.
func (h *diskHistory) add() {
	h.disks = slices.Insert(h.disks, h.random.IntN(len(h.disks)+1), userDisk{"scsi" + strconv.Itoa(h.made), 10 + 10*h.random.IntN(2)})
	h.made++
}

func (h *diskHistory) config() string {
	var items []map[string]any
	for _, disk := range h.disks {
		item := map[string]any{"size_gb": disk.size}
		if h.resource == fakeforeman.Proxmox {
			item = map[string]any{"id": disk.id, "storage": "tank", "size": disk.size}
		}
		items = append(items, item)
	}
	attributes := map[string]any{"volumes_attributes": items}
	if h.resource == fakeforeman.Proxmox {
		attributes["node_id"] = "a"
	}
	text, err := json.Marshal(attributes)
	require.NoError(h, err)
	return hostOn(h.resource, string(text))
}

func (h *diskHistory) stored() map[string]fakeforeman.Fields {
	byID := map[string]fakeforeman.Fields{}
	h.foreman.EditVM("web", func(vm *fakeforeman.VM) {
		for _, disk := range vm.Disks {
			byID[disk["id"].(string)] = fakeforeman.Fields{"size": fmt.Sprint(cmp.Or(disk["size"], disk["size_gb"])), "volid": fmt.Sprint(disk["volid"])}
		}
	})
	return byID
}

func (h *diskHistory) step() {
	h.foreman.EditVM("web", func(vm *fakeforeman.VM) {
		theirs := fakeforeman.Document{"id": "sata" + strconv.Itoa(h.random.IntN(2)), "volid": "tank:theirs", "storage": "tank", "size": 10, "size_gb": 10}
		if at := slices.IndexFunc(vm.Disks, func(disk fakeforeman.Document) bool { return disk["id"] == theirs["id"] }); at >= 0 {
			vm.Disks = slices.Delete(vm.Disks, at, at+1)
		} else {
			vm.Disks = slices.Insert(vm.Disks, 0, theirs)
		}
	})
	want, at := h.stored(), h.random.IntN(len(h.disks))
	switch choice := h.random.IntN(4); {
	case h.resource == fakeforeman.VSphere:
	case choice == 0:
		h.add()
	case choice == 1 && len(h.disks) > 1:
		delete(want, h.disks[at].id)
		h.disks = slices.Delete(h.disks, at, at+1)
	default:
		h.random.Shuffle(len(h.disks), func(i, j int) { h.disks[i], h.disks[j] = h.disks[j], h.disks[i] })
	}
	for range h.random.IntN(3) {
		h.disks[h.random.IntN(len(h.disks))].size += 10
	}

	require.Zero(h, h.Refresh())
	require.Empty(h, h.Apply(h.Plan(h.config())).Errors, h.config())
	got := h.stored()
	for _, disk := range h.disks {
		if want[disk.id] == nil {
			want[disk.id] = maps.Clone(got[disk.id])
		}
		require.Contains(h, got, disk.id)
		want[disk.id]["size"] = strconv.Itoa(disk.size)
	}
	require.Equal(h, want, got, h.config())
	require.Zero(h, h.Refresh())
	require.Equal(h, "none", h.Plan(h.config()).Action)
}
