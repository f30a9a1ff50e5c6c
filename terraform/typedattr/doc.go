// Package typedattr gives a provider with typed schemas the planner of package
// computeattr, by a change to its main function alone.
//
// It wraps a protocol 5 or 6 server, so it serves SDKv2, the Plugin Framework and
// a mux. The provider's Create, Read and Update may then store just what the API
// says. For the resource types named, the whole resource is the document:
//
//   - After an apply the state is what was planned, with unknown values filled in.
//   - A refresh keeps the user's spelling where the rules or the echo explain the
//     server's, and takes only what the user set or the schema calls computed.
//     Drift shows.
//   - An update leaves alone what the user does not manage, and is not sent at
//     all if the machine already is as planned.
//
// The wrapper keeps one key in the resource's private state.
package typedattr

import "github.com/computekit/computekit/computeattr"

// Resources has the rules for each resource type to wrap. Other types pass
// through untouched.
//
// A rule's path is in the schema's attribute names, with a segment for the items
// of every list and set: /disk/*/cache. The echo is on everywhere unless a rule
// switches it off, so empty Rules are enough to start.
type Resources map[string]computeattr.Rules
