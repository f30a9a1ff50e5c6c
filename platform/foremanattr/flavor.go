// Package foremanattr supports the compute attributes of a Foreman host.
//
// Its document is the hash that is written as host.compute_attributes and read
// from GET /api/hosts/:id/vm_compute_attributes. The hash does not say which
// kind of compute resource it is for, so most functions are methods of a [Flavor].
// [ProjectVMAttrs] and [MergeVMAttrs] are for compute profiles.
//
// Foreman answers an update with success even where it changes nothing. The
// presets refuse such a change, in the plan and so in [Flavor.UpdateRequest].
//
// The package follows the source of Foreman 3.13, its fog libraries and
// foreman_fog_proxmox 0.25. It has not been run against a server.
package foremanattr

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

// Flavor is a kind of compute resource. [ForProvider] finds it by Foreman's name.
// A value other than the constants makes every plan and request fail.
type Flavor string

// The flavors.
const (
	// Generic is for any other compute resource. It knows what Foreman itself
	// does with the hash, but no keys for CPU or memory.
	Generic Flavor = "foreman"
	// VSphere is the VMware compute resource.
	VSphere Flavor = "foreman-vsphere"
	// Libvirt is the libvirt compute resource, which cannot update a VM.
	Libvirt Flavor = "foreman-libvirt"
	// Proxmox is the compute resource of the foreman_fog_proxmox plugin.
	Proxmox Flavor = "foreman-proxmox"
)

// ForProvider returns the flavor for Foreman's name of a kind of compute resource,
// in any case: a compute resource's provider, such as "Vmware", or a host's
// compute_resource_provider. It is [Generic] for one without a preset.
func ForProvider(name string) Flavor {
	switch strings.ToLower(strings.TrimSpace(name[strings.LastIndex(name, ":")+1:])) {
	case "vmware":
		return VSphere
	case "libvirt":
		return Libvirt
	case "proxmox":
		return Proxmox
	}
	return Generic
}

// Platform returns the flavor's functions in the shape that every platform has.
func (f Flavor) Platform() preset.Platform[computeattr.Blob] {
	return preset.Platform[computeattr.Blob]{
		Rules: f.Rules(), CPU: f.CPU(),
		Parse: computeattr.Parse, Format: preset.FormatJSON,
		DecodeMemory: f.DecodeMemory, EncodeMemory: f.EncodeMemory,
		UpdateRequest: f.UpdateRequest, EditRequest: f.EditRequest,
	}
}

type rule = computeattr.Rule

// Rules returns the flavor's preset. Add your own with [computeattr.Rules.Extend].
//
// A change is live only where Foreman is known to apply it at once, and asks
// for a replacement only where the value is fixed when the VM is made. Any other
// that Foreman would accept and ignore is [computeattr.Refused]: a VM is not
// destroyed over its annotation. Given the last apply, only the user's own edit
// replaces or is refused, and what Foreman returned after it is no change.
func (f Flavor) Rules() computeattr.Rules {
	compiled, _ := presets.LoadOrStore(f, preset.Lazy(func() []rule { return append(commonRules(), f.ownRules()...) }))
	return compiled.(func() computeattr.Rules)()
}

// presets has each flavor's rules, from the time that they are first needed.
var presets sync.Map

func (f Flavor) ownRules() []rule {
	switch f {
	case Generic:
		return genericRules()
	case VSphere:
		return vsphereRules()
	case Libvirt:
		return libvirtRules()
	case Proxmox:
		return proxmoxRules()
	}
	return []rule{{Prepare: func(in computeattr.Input) (computeattr.Input, error) { return in, f.unknown() }}}
}

func (f Flavor) unknown() error {
	return fmt.Errorf("unknown Foreman flavor %q: use %s, %s, %s or %s", string(f), Generic, VSphere, Libvirt, Proxmox)
}

// ignores begins the advice for a change that no update carries.
const ignores = "Foreman would accept this change and ignore it: "

// refusal is the error for advice, which may start with a capital. It is nil for "".
func refusal(advice string) error {
	if advice == "" {
		return nil
	}
	return errors.New(advice)
}

// collections are the lists that may be arrays or {"0": …} objects.
const (
	deviceLists       = "volumes_attributes interfaces_attributes"
	nestedCollections = deviceLists + " nics_attributes"
	collections       = nestedCollections + " scsi_controllers nvme_controllers"
)

// These begin a list of paths inside each volume, NIC or Proxmox config.
const (
	inVolume = " volumes_attributes/*: "
	inNIC    = " interfaces_attributes/*: "
	inConfig = " config_attributes: "
	// inNICOptions is where Foreman shows the fields of a NIC that are written flat.
	inNICOptions = " interfaces_attributes/*/compute_attributes: "
)

func commonRules() []rule {
	return []rule{
		{Path: "", Echo: true, KeepDrift: true},
		{Path: "/**", Loose: true},
		{Path: interfaces, Implied: true}, // A VM is made with the host's own NICs.
		{Path: inNIC + "mac", FoldCase: true},
		{Path: "/display/password", WriteOnly: true},
		// Every flavor hides those of all, so that none shows if the wrong one is chosen.
		{Path: `**: password cipassword root_pass user_data user_data_encoded
			guestinfo.userdata RemoteDisplay.vnc.password`, Sensitive: true},
		{Path: collections, Indexed: true},
		{Path: deviceLists, Ranked: true},
		{Path: inVolume + "_delete" + inNIC + "_delete", Default: json.RawMessage(`"0"`), Equal: preset.OrChosen(preset.SameBool)},
		// Foreman acts on the first once, overwrites the next two, and drops its forms' templates.
		{Path: `start provision_method firmware_type
			volumes_attributes/new_volumes interfaces_attributes/new_interfaces nics_attributes/new_nics`, Ignore: true},
		madeFrom("image_id add_cdrom", computeattr.Live),
	}
}

var blank = json.RawMessage(`""`)

// madeFromKeys are the members that have the rule [madeFrom] in some flavor.
const madeFromKeys = "image_id add_cdrom ostemplate ostemplate_storage ostemplate_file templated full_clone efidisk_attributes"

// madeFrom is the rule for a value that a VM is made from, and that Foreman never shows.
// To give one to a VM that was made without it is refused, and never costs the VM.
func madeFrom(keys string, effect computeattr.Effect) rule {
	r := pve.For(keys, preset.CreateOnly(computeattr.Live))
	r.EffectOf = func(t computeattr.Transition) computeattr.Effect {
		if t.Old.String() == `""` {
			return computeattr.Refused
		}
		return effect
	}
	return r
}

// anyIf returns an equivalence under which a value among the placeholders, by
// which the user leaves the choice to the server, matches whatever it chose.
func anyIf(placeholders ...string) preset.Equal {
	return func(config, remote computeattr.Value) bool {
		return slices.Contains(placeholders, config.Text()) || preset.SameNumber(config, remote)
	}
}

// readNested is for the fields of a NIC that are written flat, and read back under compute_attributes.
func readNested(fields string) (rules []rule) {
	for field := range strings.FieldsSeq(fields) {
		rules = append(rules, rule{Path: inNIC + field, ReadFrom: interfaces + "/*/compute_attributes/" + field})
	}
	return rules
}

// isUnreported is the [computeattr.Rule.ReadsAs] for a value that Foreman may leave out, whatever it is.
func isUnreported(_, remote computeattr.Value) bool { return remote.Kind() == computeattr.Absent }

// firmware is the rule for a value that Foreman resolves to the hypervisor's name for it.
func firmware(effect computeattr.Effect) rule {
	return rule{
		Path: "/firmware", Equal: anyIf("", "automatic"), ReadsAs: readsAsEFI,
		EffectOf: func(t computeattr.Transition) computeattr.Effect {
			isRenamed := t.Previous.Text() == "efi" && t.Old.Text() == "efi" && t.New.Text() == "uefi"
			if isRenamed {
				return computeattr.Live
			}
			return effect
		},
	}
}

func readsAsEFI(config, remote computeattr.Value) bool {
	return isUEFI(config) && remote.Text() == "efi"
}

func isUEFI(name computeattr.Value) bool { return preset.IsAmong(name.Text(), "uefi uefi_secure_boot") }

// nameFirmware gives Remote's efi the name that its secure_boot stands for, when the
// user changes to one of those. That tells whether the VM has it already.
func nameFirmware(in *computeattr.Input) (err error) {
	wanted := preset.At(in.Config, "/firmware")
	isEdited := !in.Applied.IsEmpty() && !wanted.Equal(preset.At(in.Applied, "/firmware"))
	isSecure, isShown := preset.Bool(preset.At(in.Remote, "/secure_boot").Text())
	if !isEdited || !isUEFI(wanted) || !isShown || preset.At(in.Remote, "/firmware").Text() != "efi" {
		return nil
	}
	name := "uefi"
	if isSecure && (wanted.Text() != name || !preset.Has(in.Config, "/secure_boot")) { // That key is compared by itself.
		name = "uefi_secure_boot"
	}
	in.Remote, err = in.Remote.With("/firmware", name)
	return err
}
