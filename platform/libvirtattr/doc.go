// Package libvirtattr reads and writes the CPU and the memory of a libvirt
// domain, and leaves the rest of it alone. A domain is typed, so there is no
// preset of JSON rules.
//
// No function changes the domain that it is given, or returns one that shares
// memory with it. A nil domain is an empty one.
//
// Compare against the inactive definition: the XML of a running domain shows
// host-model as a named model with a list of flags.
package libvirtattr
