// Package cpu describes a guest's processor once, for every platform.
//
// A [Spec] holds what a user set, and a [Platform] says what one platform can do
// with it. The packages under platform/ each supply a Platform.
package cpu
