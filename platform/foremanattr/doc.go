// Package foremanattr supports the compute attributes of a Foreman host.
//
// Its document is the hash that is written as host.compute_attributes and read
// from GET /api/hosts/:id/vm_compute_attributes. The hash does not say which
// kind of compute resource it is for, so everything is a method of a [Flavor]:
// [Flavor.Rules] plans changes, [Flavor.UpdateRequest] builds the hash for an
// update, and [Flavor.DecodeCPU] and its kin convert CPU and memory.
// [Flavor.ApplyCPU] and [Flavor.EditRequest] update them. [ForProvider] finds a
// host's flavor. [ProjectVMAttrs] and [MergeVMAttrs] are for compute profiles,
// and [Flavor.ProjectNIC] is for a host's own interfaces.
//
// Foreman answers an update with success even where it changes nothing. The
// presets refuse such a change, in the plan and so in UpdateRequest.
//
// The package follows the source of Foreman 3.13, its fog libraries and
// foreman_fog_proxmox 0.25. It has not been run against a server.
package foremanattr
