package foremanattr

import "strings"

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

// Where the hash keeps its parts.
const (
	volumes       = "/volumes_attributes"
	interfaces    = "/interfaces_attributes"
	proxmoxConfig = "/config_attributes"
	efiDisk       = proxmoxConfig + "/efidisk"
)
