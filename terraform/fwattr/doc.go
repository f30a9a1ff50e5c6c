// Package fwattr brings computekit to resources built on the Terraform Plugin Framework.
//
// [Attribute] is a JSON attribute, [CPUBlock] is a typed cpu block, and [Machine] updates
// the two in one request. For each, call Initial and Created in Create, Refresh in Read,
// and Plan and Updated in Update. They add their diagnostics to the response, and
// report false if it has an error, an earlier one too. The passthrough importer is enough.
//
// [NodeSchema] and [StoreNode] make a data source of a host's description.
package fwattr
