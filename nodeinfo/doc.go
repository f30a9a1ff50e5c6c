// Package nodeinfo describes a virtualization host, and says at plan time
// whether a guest will run on it, and where.
//
// [Parse] reads libvirt's capabilities into an [Info], as the ParseNode functions
// of the platform packages do for their hosts. [Info.Check] compares a guest with
// a host, and [Baseline] finds what hosts have in common. Neither guesses. A
// [Placer] says where on a host each guest goes, and [Choose] ranks hosts.
//
// Every parser takes a document of up to 16 MiB. Only [LoadCPUMap] does I/O.
package nodeinfo
