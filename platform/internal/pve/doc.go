// Package pve holds what the Proxmox VE platform and Foreman's Proxmox plugin
// share: the CPU and memory keys of a guest's config, and the rules for its
// plain settings. A config is the object of GET /nodes/{node}/qemu/{vmid}/config.
package pve
