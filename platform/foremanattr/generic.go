package foremanattr

import (
	"path"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// genericRules promise nothing live and never replace. What they know of volumes is oVirt's.
func genericRules() []rule {
	const advice = ignores + "what an update leaves out keeps its value, so write the value that you want"
	return append(readNested("name network interface vnic_profile"), []rule{
		preparing(),
		{Path: "/*", EffectOf: unlessRemoved, Advice: advice},
		{Path: collections, Refuse: itemChecks{added: checkGenericAddition, edited: checkGenericEdit}.refuse},
		// oVirt answers a name with its id, and OpenStack shows nothing of what a VM was made from.
		{Path: `cluster template instance_type quota volumes_attributes/*/storage_domain
			flavor_ref image_ref boot_from_volume size_gb network nics security_groups user_data`, ServerDecides: true},
		{Path: inNIC + "network vnic_profile" + inNICOptions + "network vnic_profile", ServerDecides: true},
		{Path: inVolume + "id", Equal: anyIf(""), Default: blank},
		{Path: inVolume + "bootable wipe_after_delete preallocate", Equal: preset.SameBool},
	}...)
}

// unlessRemoved refuses a removal, except from an array that is sent whole.
func unlessRemoved(t computeattr.Transition) computeattr.Effect {
	isSent := t.New.Kind() != computeattr.Absent
	for ; !isSent && t.Path != ""; t = t.Parent() {
		isSent = t.New.Kind() == computeattr.Array && !isCollection(t.Path)
	}
	if isSent {
		return computeattr.PowerCycle
	}
	return computeattr.Refused
}

func checkGenericAddition(c itemChange) error {
	switch {
	case c.after.isDeleted():
		return preset.ErrorAt(c.path+"/_delete", "Foreman lists no such item: drop it from the configuration")
	case c.input.Remote.IsEmpty():
		return c.refuse("the remote document is empty, so the VM may have this item already, and Foreman would add another")
	case c.input.Applied.IsEmpty() && followsAGap(c):
		return c.refuse("Foreman would renumber this item, and the next apply add it again: number the items from 0, without gaps")
	}
	return nil
}

func followsAGap(c itemChange) bool {
	position, _ := strconv.Atoi(path.Base(c.path))
	before := item{position: position - 1}.pathIn(top(c.path))
	return position > 0 && !preset.Has(c.input.Config, before) && !preset.Has(c.input.Remote, before)
}

func checkGenericEdit(c itemChange) error {
	if top(c.path) != volumes && top(c.path) != interfaces {
		return nil // Controllers have no ids.
	}
	switch id := c.before.text("id"); {
	case id == "":
		return c.refuse("Foreman gave this item no id, and would add another or ignore it: make the change on the compute resource")
	case c.field == "id" || !anyIf("")(c.after.get("id"), c.before.get("id")):
		return preset.ErrorAt(c.path+"/id", "Foreman has another item here: write its id, or drop the item if it is gone")
	case c.after.isDeleted() && c.after.text("id") == "":
		return preset.ErrorAt(c.path+"/_delete", "needs the item's id beside it, or the next apply would destroy the next one")
	}
	return nil
}
