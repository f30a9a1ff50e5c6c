package foremanattr

// Flavor is a kind of compute resource. A value other than the constants
// behaves as [Generic].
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

// Where the hash keeps its parts.
const (
	volumes       = "/volumes_attributes"
	interfaces    = "/interfaces_attributes"
	proxmoxConfig = "/config_attributes"
)
