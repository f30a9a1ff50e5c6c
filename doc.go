// Package computekit is a library for authors of Terraform and OpenTofu
// providers that manage virtual machines. This package holds no code; start at
// one of these:
//
//   - [github.com/computekit/computekit/computeattr] plans changes to a JSON
//     document of which the user owns only a part.
//   - [github.com/computekit/computekit/cpu] is a typed guest CPU, in which
//     unset differs from zero.
//   - [github.com/computekit/computekit/nodeinfo] reads host facts from
//     libvirt's capabilities, and says whether a guest will run there.
//   - [github.com/computekit/computekit/terraform/sdkattr] and
//     [github.com/computekit/computekit/terraform/fwattr] put all three into an
//     SDKv2 or a Plugin Framework provider.
//   - [github.com/computekit/computekit/terraform/typedattr] gives the same plans
//     to a provider with typed schemas, by wrapping its server.
//   - [github.com/computekit/computekit/whydiff] explains why a plan is dirty.
//
// The packages under platform have presets and codecs for Foreman, KubeVirt and
// Harvester, libvirt, OpenNebula and Proxmox.
package computekit
