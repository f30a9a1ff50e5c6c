package foremanattr

import (
	"encoding/json"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/scalar"
)

// libvirtRules lists the paths that ask for a replacement one by one: under /**,
// a key that Foreman never reads back would destroy the VM on every apply.
func libvirtRules() []rule {
	const replace = computeattr.Replace
	return slices.Concat(
		[]rule{
			// Nothing can be removed, and dropping a key must not cost the VM.
			{Path: "/*", Forget: true},
			{Path: volumes + "/*/capacity", Quantity: quantity.Binary, Unit: "G"},
			// A mode and a model are alternatives, so the loss of one is a change.
			{Path: "/cpu", Default: json.RawMessage(`{"mode":"host-passthrough"}`), Off: []string{"forget"}},
			{Path: "/cpu/model/fallback", Default: json.RawMessage(`"allow"`)},
		},
		scalar.Each("", "cpus image_id volumes_attributes/*/capacity volumes_attributes/*/pool_name", rule{Effect: replace}),
		scalar.Each("", "cpus volumes_attributes/*/pool_name", rule{Equal: anyIf(""), Default: json.RawMessage(`""`)}),
		// Foreman overwrites the first four, and the last grows as the guest writes.
		scalar.Each("", "name arch boot_order volumes_attributes/*/name volumes_attributes/*/allocation", rule{Ignore: true}),
		// Memory follows the balloon. The rest come back as fog's defaults, whatever the domain has.
		scalar.Each("", `memory memory_size cpu domain_type hugepages guest_agent video virtio_rng
			firmware_features persistent`, rule{WriteOnly: true, Effect: replace}),
		scalar.Each("", "hugepages", scalar.Flag(false)),
		scalar.Each("", "guest_agent persistent", scalar.Flag(true)),
		scalar.Each("", "volumes_attributes/*/format_type display/type", scalar.Unreported(scalar.OrChosen(scalar.SameFolded), replace)),
		scalar.Each("", "secure_boot", scalar.Unreported(scalar.SameBool, replace)),
		scalar.Each("", "firmware", scalar.Unreported(sameFirmware, replace)),
		// NICs come back under another name, and the port as the one that libvirt chose.
		scalar.Each("", "nics_attributes interfaces_attributes", scalar.CreateOnly(replace)),
		scalar.Each("", "nics_attributes interfaces_attributes", scalar.Unreported(sameNICs, replace)),
		scalar.Each("/display", "port password", scalar.CreateOnly(computeattr.PowerCycle)),
	)
}

// sameNICs compares two collections that the user wrote, in either spelling. A
// field that is dropped, or left blank as in a form, asks for nothing.
func sameNICs(config, previous computeattr.Value) bool {
	return slices.EqualFunc(itemsOf(config), itemsOf(previous), func(now, before item) bool {
		for key, value := range now.fields.Members() {
			isKept := key == "_delete" && value.Text() == "0"
			if !isKept && !scalar.OrChosen(scalar.Same)(value, before.get(key)) {
				return false
			}
		}
		return true
	})
}
