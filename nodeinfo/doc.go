// Package nodeinfo describes a virtualization host, and says at plan time
// whether a guest will run on it, and where.
//
// [Parse] reads libvirt's capabilities XML into an [Info]. It counts sockets,
// cores and threads from the host's list of CPUs, because libvirt's own summary
// is per NUMA cell and often wrong. The ParseNode functions of the platform
// packages give the same Info for Proxmox, OpenNebula and KubeVirt.
//
// On x86, capabilities list only the flags that the host's named model lacks.
// [Info.WithCPUMap], [Info.WithDomainCapabilities] and [Info.WithExpandedCPU]
// fill in the rest, from whichever the caller has.
//
// [Info.Check] compares a [cpu.Spec] with one host, and [Baseline] finds what
// several hosts have in common. Neither guesses: what the data cannot tell is
// reported as unverified.
//
// A [Placer] says where on a host each guest goes, and [Choose] ranks several hosts.
//
// Every parser takes a document of up to 16 MiB. Only [LoadCPUMap] does I/O.
package nodeinfo
