// Package proxmoxattr supports Proxmox VE.
//
// Its document is a guest's config: the object under "data" in the answer to
// GET /nodes/{node}/qemu/{vmid}/config. [Parse] reads it, [Rules] plans changes to it, and
// [UpdateRequest] turns a plan into the calls that make them. [DecodeCPU],
// [EncodeCPU], [DecodeMemory] and [EncodeMemory] convert its CPU and memory,
// [ApplyCPU] and [EditRequest] update them, and [ParseNode] reads a node's status.
//
// The package follows the source of qemu-server 9.2. It has not been run
// against a server.
package proxmoxattr
