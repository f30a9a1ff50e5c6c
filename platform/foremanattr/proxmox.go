package foremanattr

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/pvecpu"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

// The Proxmox plugin's update loses much of what it is sent, and rewrites some of what
// it is not. So the preset lists what an update is known to carry: the node, the pool,
// carriedSettings, and the changes of volumes in checkVolumeEdit and checkNewVolume.
const (
	notCarried = "Foreman's Proxmox plugin does not carry this change safely: make it in Proxmox, or make a new VM with -replace"
	nicAdvice  = "Foreman's Proxmox plugin takes NICs only from the host's own interfaces: change those, and drop interfaces_attributes here"
)

// carriedSettings are the keys of a guest's config that the plugin passes on as they
// are. None names a volume or a NIC. A * stands for a number.
const carriedSettings = `acpi affinity agent allow-ksm amd-sev args audio* autostart balloon bios boot bootdisk cicustom cipassword
	citype ciupgrade ciuser cmode console cores cpulimit cpuunits description dev* features freeze hookscript hostpci* hotplug
	hugepages intel-tdx ipconfig* ivshmem keephugepages keyboard kvm localtime machine memory migrate_downtime migrate_speed
	nameserver numa numa* onboot ostype parallel* protection reboot rng* scsihw searchdomain serial* shares smbios1 smp sockets
	spice_enhancements sshkeys startdate startup swap tablet tags tdf timezone tty usb* vcpus vga virtiofs* vmgenid
	vmstatestorage watchdog`

func isCarriedSetting(key string) bool {
	isNumbered := key != pve.Family(key)
	return preset.IsAmong(key, carriedSettings) || isNumbered && preset.IsAmong(pve.Family(key)+"*", carriedSettings)
}

// What fog reads back of a guest's config, of a volume and of a NIC. All else is write-only.
const (
	shownSettings = `agent arch balloon bios boot bootdisk cicustom citype ciuser cmode console cores cpu cpulimit cpuunits
		description efidisk hostname keyboard kvm lock memory name nameserver numa onboot ostype scsihw searchdomain shares
		smbios1 smp sockets sshkeys startup swap template tty unprivileged vcpus vga`
	shownVolumeFields = "id volid storage size cdrom cache backup mp aio replicate shared snapshot _delete"
	nicOptions        = "model bridge tag rate queues firewall link_down name gw gw6"
)

func proxmoxRules() []rule {
	return slices.Concat([]rule{
		preparing(checkCreate, forgetIfDropped(interfaces), restoreCut(volumes, "mp"), restoreCut(interfaces, "compute_attributes/bridge"),
			func(in *computeattr.Input) error { return pve.Prepare(proxmoxConfig, in) }),
		{Path: "/*", Effect: computeattr.Refused, Advice: notCarried},
		{Path: "node_id pool", Forget: true, Off: []string{"effect"}},
		{Path: "/node_id", Refuse: checkMigration},
		{Path: "/pool", WriteOnly: true, Default: blank, Refuse: checkNICsSurvive},
		{Path: "/vmid", Equal: anyIf("", "0"), Forget: true, Effect: computeattr.Replace},
		{Path: "/type", Equal: anyIf(""), Forget: true, Effect: computeattr.Replace},
		{Path: "name start_after_create", Ignore: true},
		madeFrom("image_id ostemplate ostemplate_storage ostemplate_file", computeattr.Replace),
		madeFrom("templated full_clone efidisk_attributes", computeattr.Refused),
	}, proxmoxVolumeRules(), proxmoxNICRules(), proxmoxSettingRules())
}

// checkCreate looks at the volumes of a new VM, whose plan has no changes to refuse.
func checkCreate(in *computeattr.Input) (err error) {
	if in.Remote.IsEmpty() {
		for _, volume := range itemsAt(in.Config, volumes) {
			err = cmp.Or(err, checkParts(volume.pathIn(volumes), volume.fields))
		}
	}
	return err
}

// device is one of the user's volumes or NICs, as three documents have it.
type device struct{ config, applied, remote item }

func proxmoxDevices(in computeattr.Input, collection string) (found []device, err error) {
	lists, err := Proxmox.Rules().Items(in)
	config, applied, remote := byPosition(in.Config, collection), byPosition(in.Applied, collection), byPosition(in.Remote, collection)
	for _, at := range lists[collection] {
		found = append(found, device{config[at.Config], applied[at.Applied], remote[at.Remote]})
	}
	return found, err
}

// restoreCut restores in Remote a field that fog cut short, from the last apply. Otherwise
// an edit from /srv/my-data to /srv/my would look done, and /srv/my might pass for drift.
func restoreCut(collection, field string) step {
	isCut := func(i item) bool { return cutByFog(i.text(field)) != i.text(field) }
	return func(in *computeattr.Input) error {
		if !slices.ContainsFunc(itemsAt(in.Applied, collection), isCut) {
			return nil
		}
		devices, err := proxmoxDevices(*in, collection)
		remote := in.Remote.Edit()
		remote.Fail(err)
		for _, d := range devices {
			if isCutByFog(d.applied.get(field), d.remote.get(field)) {
				remote.Set(d.remote.pathIn(collection)+"/"+field, d.applied.text(field))
			}
		}
		in.Remote, err = remote.Blob()
		return err
	}
}

func proxmoxSettingRules() []rule {
	refuse := func(c pve.Change) string { return cmp.Or(settingRefusal(c), c.Refusal(), nicLoss(c.Input)) }
	return slices.Concat([]rule{
		{Path: proxmoxConfig, Effect: computeattr.PowerCycle, Refuse: checkConfig},
		{Path: inConfig + "*", WriteOnly: true, Forget: true},
		pve.ChangeRule(proxmoxConfig, pve.Change.IsLive, refuse),
		{Path: inConfig + shownSettings, Off: []string{"write_only"}},
		{Path: inConfig + carriedSettings + " " + cpuKeys, Off: []string{"forget"}},
	}, pve.Rules(proxmoxConfig), []rule{
		{Path: inConfig + "balloon", Equal: sameBalloon},
		{Path: inConfig + "bios", Aliases: map[string]string{"uefi_secure_boot": "ovmf"}},
		{Path: inConfig + flagKeys, Default: json.RawMessage(`"0"`)},
		{Path: inConfig + "cpu_type " + flagKeys, Refuse: checkCPUKeys},
	})
}

func proxmoxVolumeRules() []rule {
	checks := itemChecks{added: checkNewVolume, edited: checkVolumeEdit, dropped: checkDetach}
	return []rule{
		{Path: volumes, Effect: computeattr.PowerCycle, Identify: identifyVolume},
		{Path: inVolume + "*", WriteOnly: true, Forget: true, Default: blank}, // The plugin's forms post "" for what is not set.
		{Path: inVolume + shownVolumeFields, Off: []string{"write_only"}},
		{Path: inVolume + "size", Quantity: quantity.Binary, Unit: "G"},
		{Path: inVolume + "volid", Equal: anyIf(""), ReadFrom: volumes + "/*/cdrom"},
		{Path: inVolume + "cache", Default: json.RawMessage(`"none"`), Equal: sameCache},
		{Path: inVolume + "cdrom", Equal: sameCD},
		{Path: inVolume + "mp", ReadsAs: isCutByFog},
		{Path: inVolume + "_delete", Default: json.RawMessage(`"0"`)},
		pve.For(inVolume+"backup", preset.Flag(true)),
		pve.For(inVolume+"id storage", preset.Unreported(anyIf(""), computeattr.Live)), // A CD drive has neither.
		pve.For(inVolume+"controller device storage_type", preset.CreateOnly(computeattr.PowerCycle)),
		pve.For(inVolume+"size storage backup cdrom", preset.Live()),
		{Path: volumes, Refuse: func(t computeattr.Transition) error { return cmp.Or(checks.refuse(t), checkNICsSurvive(t)) }},
	}
}

// proxmoxNICRules only compare, since every change is refused.
func proxmoxNICRules() []rule {
	return append(readNested(nicOptions), []rule{
		{Path: interfaces, Advice: nicAdvice, Refuse: refuseAdditions(nicAdvice), Identify: identifyNIC},
		{Path: inNIC + "*" + inNICOptions + "*", Default: blank, Forget: true, ReadsAs: isCutByFog},
		{Path: inNIC + "compute_attributes", Off: []string{"default", "reads_as"}},
		{Path: inNIC + "mac", Equal: preset.OrChosen(preset.SameFolded)},
		pve.For(inNIC+"firewall link_down"+inNICOptions+"firewall link_down dhcp dhcp6", preset.Flag(false)),
	}...)
}

func identifyNIC(nic computeattr.Value) (kind, name string) { return "", item{fields: nic}.text("id") }

func checkConfig(t computeattr.Transition) error {
	return cmp.Or(checkIsObject(t.New), checkNICsSurvive(t))
}

// settingRefusal says why the plugin does not carry a change of a config's key, or "".
func settingRefusal(c pve.Change) string {
	switch key := c.Key; {
	case key == "bios" && preset.Has(c.Input.Remote, efiDisk):
		return "the plugin would change the EFI disk's secure boot keys too: change the firmware in Proxmox"
	case key == "bios" && c.New.Text() == "uefi_secure_boot":
		return notCarried
	case isCarriedSetting(key), preset.IsAmong(key, cpuKeys):
		return ""
	case isDiskSlot(key):
		return "in an update, the plugin takes a disk only under volumes_attributes"
	case strings.HasPrefix(key, "net"):
		return nicAdvice
	}
	return notCarried
}

// nicLoss says why no update is safe for a guest whose NICs have an option that the plugin cannot write, or "".
func nicLoss(in computeattr.Input) string {
	for _, nic := range itemsAt(in.Remote, interfaces) {
		if nic.hasAny("compute_attributes/mtu compute_attributes/trunks") {
			return "with any update, the plugin would write the NICs anew without their mtu and trunks: make the change in Proxmox"
		}
	}
	return ""
}

func checkNICsSurvive(t computeattr.Transition) error { return refusal(nicLoss(t.Input)) }

func checkCPUKeys(t computeattr.Transition) error {
	_, err := withPluginKeys(pvecpu.String{}, t.Input.Config)
	return cmp.Or(err, checkNICsSurvive(t))
}

// checkMigration refuses a new node beside any other change.
func checkMigration(t computeattr.Transition) (err error) {
	in := t.Input
	if t.Path != "/node_id" || t.New.Kind() > computeattr.String || preset.IsBlank(t.New) {
		return errors.New("must be the name of a node")
	}
	if in.Config, err = in.Config.Without("/node_id"); err != nil {
		return err
	}
	rest, err := Proxmox.Rules().Plan(in)
	if err == nil && !rest.IsEmpty() && preset.Has(in.Remote, "/node_id") {
		return errors.New("the plugin applies nothing else when it migrates a VM: change the node in an apply of its own")
	}
	return err
}

func isCutByFog(config, remote computeattr.Value) bool {
	return remote.Text() != "" && cutByFog(config.Text()) == remote.Text()
}

// sameBalloon knows that the plugin takes a large number as bytes.
func sameBalloon(config, remote computeattr.Value) bool {
	sent, _ := preset.Whole(config.Text())
	stored, _ := preset.Whole(remote.Text())
	return preset.SameNumber(config, remote) || sent >= preset.MiB.Bytes && sent/preset.MiB.Bytes == stored
}

func sameCache(config, remote computeattr.Value) bool {
	isNone := func(cache computeattr.Value) bool { return preset.IsBlank(cache) || cache.Text() == "none" }
	return config.Equal(remote) || isNone(config) && isNone(remote)
}

// sameCD knows that "image" comes back as the image's volume, and "physical" as "cdrom".
func sameCD(config, remote computeattr.Value) bool {
	switch config.Text() {
	case "image":
		return remote.Text() == "image" || strings.Contains(remote.Text(), ":")
	case "physical":
		return preset.IsAmong(remote.Text(), "physical cdrom")
	}
	return config.Equal(remote)
}
