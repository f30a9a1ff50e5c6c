// Package typedattr makes a server that rewrites values look like one that does
// not, for a provider with typed schemas and by a change to its main function alone.
//
// It wraps a protocol 5 or 6 server, so it serves SDKv2, the Plugin Framework and
// a mux. The provider's Create, Read and Update may then store just what the API says:
//
//   - After an apply the state is what was planned, with unknown values filled in.
//     The wrapper notes where the server's answer was another spelling of it.
//   - A refresh keeps the user's spelling while the server shows the same answer.
//     All else is as the provider says, so drift and lost values show.
//
// With no rules it does nothing else. It keeps one key in the resource's private state.
package typedattr

import "github.com/computekit/computekit/computeattr"

// Resources has the rules for each resource type to wrap. Other types pass
// through untouched. Empty Rules are enough to start.
//
// A rule's path is in the schema's attribute names, with a segment for the items
// of every list and set: /disk/*/cache.
type Resources map[string]computeattr.Rules
