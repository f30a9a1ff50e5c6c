package main

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/require"
)

// providers serves this provider, as "example", to an acceptance test.
var providers = map[string]func() (tfprotov5.ProviderServer, error){"example": newServer}

func TestSchemasAreValid(t *testing.T) {
	require.NoError(t, newSDKProvider().InternalValidate())

	server, err := newServer()
	require.NoError(t, err)
	resp, err := server.GetProviderSchema(t.Context(), &tfprotov5.GetProviderSchemaRequest{})
	require.NoError(t, err)
	require.Empty(t, resp.Diagnostics)
}
