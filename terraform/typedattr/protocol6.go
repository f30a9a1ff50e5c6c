package typedattr

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/typedattr/internal/wrapper"
)

// Protocol6 wraps a protocol 6 server. The result has the same optional
// interfaces as server: list resources, actions and state stores.
func Protocol6(server tfprotov6.ProviderServer, resources Resources) tfprotov6.ProviderServer {
	type (
		base    = tfprotov6.ProviderServer
		lists   = tfprotov6.ListResourceServer
		actions = tfprotov6.ActionServer
		stores  = tfprotov6.StateStoreServer
	)
	// plugin-go finds these by type assertion, so each choice needs its own type.
	w := wrapper.New(server, resources)
	l, hasLists := server.(lists)
	a, hasActions := server.(actions)
	s, hasStores := server.(stores)
	switch {
	case hasLists && hasActions && hasStores:
		return struct {
			base
			lists
			actions
			stores
		}{w, l, a, s}
	case hasLists && hasActions:
		return struct {
			base
			lists
			actions
		}{w, l, a}
	case hasLists && hasStores:
		return struct {
			base
			lists
			stores
		}{w, l, s}
	case hasActions && hasStores:
		return struct {
			base
			actions
			stores
		}{w, a, s}
	case hasLists:
		return struct {
			base
			lists
		}{w, l}
	case hasActions:
		return struct {
			base
			actions
		}{w, a}
	case hasStores:
		return struct {
			base
			stores
		}{w, s}
	}
	return w
}
