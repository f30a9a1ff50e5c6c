// Package proxmoxattr supports Proxmox VE.
//
// Its document is a guest's config: the object under "data" in the answer to
// GET /nodes/{node}/qemu/{vmid}/config. [Parse] reads it, [Rules] plans changes to it,
// and [UpdateRequest] turns a plan into the calls that make them. A [Client] makes
// those calls through your own transport.
//
// [DecodeCPU], [EncodeCPU], [DecodeMemory] and [EncodeMemory] convert a config's CPU
// and memory, [ApplyCPU] and [EditRequest] update them, and [ParseNode] reads a
// node's status.
//
// The package follows the source of qemu-server 9.2. It has been run against an
// imitation of that, and never against a server.
package proxmoxattr
