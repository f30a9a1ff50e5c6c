// Package fwattr brings computekit to resources built on the Terraform Plugin
// Framework.
//
// [Attribute] is a JSON attribute through which the user owns part of a remote
// document: a plan shows only their keys, and a key that they delete is removed.
// [CPUBlock] is a typed cpu block, and [Machine] updates the two in one request.
// [NodeSchema] and [StoreNode] make a data source of a host's description.
//
// Package sdkattr does the same for SDKv2, under the same names. Its one-line
// style has no counterpart here, because Terraform lets a Framework resource
// plan only the configured value or the prior one.
package fwattr
