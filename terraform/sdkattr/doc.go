// Package sdkattr brings computekit to resources built on Terraform's SDKv2.
//
// [Attribute] is a JSON attribute, [CPUBlock] is a typed cpu block, and [Machine] updates the
// two in one request. [ProxmoxCPUBlock] takes existing Proxmox configurations. For each,
// pass the resource through Wrap, and call Initial in Create, Refresh in Read and Plan in
// Update. The passthrough importer is enough.
//
// Wrap adds the schema and a CustomizeDiff, ahead of the resource's own. That plans a
// replacement when a change needs one, and gives the warnings that [WithWarnings] prints.
// When Update fails, Wrap keeps the prior state, so that the change is planned again.
//
// [OneLine] takes the place of a hand-written merge, with no change to the state.
// [NodeSchema] and [StoreNode] make a data source of a host's description.
package sdkattr
