// Package libvirtattr plans changes to a libvirt domain of which the user owns a part.
//
// [ParseXML] makes a document of a domain's XML, [Rules] is the preset for it,
// and [UpdateRequest] turns a plan into the XML to define and the calls for a
// running guest.
//
// [Parse] and the functions for the CPU and the memory work on a typed domain
// instead, and leave the rest of it alone. None changes the domain that it is
// given, or returns one that shares memory with it. A nil domain is an empty one.
//
// Compare against the inactive definition: the XML of a running domain shows
// host-model as a named model with a list of flags.
package libvirtattr
