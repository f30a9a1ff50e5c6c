// Package sdkattr brings computekit to resources built on Terraform's SDKv2.
//
// For a JSON attribute through which the user owns part of a remote document,
// choose one of two:
//
//   - [Attribute] stores only the user's keys, so a key that they delete is
//     removed. It suits any new resource.
//   - [OneLine] stores the whole remote document. It replaces a hand-written merge
//     with no change to the state.
//
// [CPUBlock] is a typed cpu block, and [ProxmoxCPUBlock] one that takes existing
// Proxmox configurations. [Machine] updates an Attribute and a CPUBlock in one
// request. [NodeSchema] and [StoreNode] make a data source of a host's description.
//
// The SDK has no warnings at plan time. Serve the provider through
// [WithWarnings] to have them printed.
//
// Package fwattr does the same for the Plugin Framework, under the same names.
package sdkattr
