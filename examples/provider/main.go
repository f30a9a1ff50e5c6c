// Command provider is a whole Terraform and OpenTofu provider built on
// computekit, meant to be copied from. It serves SDKv2 and Plugin Framework
// resources side by side.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-mux/tf5muxserver"

	"github.com/computekit/computekit/terraform/sdkattr"
	"github.com/computekit/computekit/terraform/typedattr"
)

func main() {
	server, err := newServer()
	if err == nil {
		err = tf5server.Serve("example.com/computekit/example", func() tfprotov5.ProviderServer { return server })
	}
	if err != nil {
		log.Fatal(err)
	}
}

func newServer() (tfprotov5.ProviderServer, error) {
	server, err := newMux()
	if err != nil {
		return nil, err
	}
	return typedattr.Protocol5(server, typedattr.Resources{
		"example_typed_sdk":       chosenRules(),
		"example_typed_framework": chosenRules(),
	}), nil
}

func newMux() (tfprotov5.ProviderServer, error) {
	mux, err := tf5muxserver.NewMuxServer(context.Background(),
		sdkattr.WithWarnings(newSDKProvider()),
		providerserver.NewProtocol5(frameworkProvider{}),
	)
	if err != nil {
		return nil, err
	}
	return mux.ProviderServer(), nil
}
