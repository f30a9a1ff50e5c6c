// Package cpu describes a guest's processor once, for every platform.
//
// A [Spec] holds what a user set. A nil field is left to the server, a zero is a
// value, and a Model of "" is a reset: it asks for the platform's default again.
// A [Set] is a list of host CPUs, such as 0-7,^3.
//
// A [Platform] says which fields one platform has, their ranges and defaults,
// and what a change to each needs. The packages under platform/ each supply
// one, and convert a Spec to and from their own documents.
package cpu
