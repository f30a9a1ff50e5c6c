package opennebulaattr

import (
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/preset"
)

// Request holds the templates for the two calls that update a VM. An empty one
// means that its call is not needed. They hold secrets as they are.
type Request struct {
	// Resize is for one.vm.resize. It has only what changes.
	Resize string
	// UpdateConf is for one.vm.updateconf in replace mode (type 0). That mode
	// erases the sections left out, so the unchanged ones are sent back.
	UpdateConf string
}

// UnsentError lists the changes that neither call of a [Request] can carry,
// such as those of a disk, a NIC or a user attribute.
type UnsentError struct {
	Changes []computeattr.Change
}

// Error names each change by its path.
func (e *UnsentError) Error() string {
	described := make([]string, len(e.Changes))
	for i, change := range e.Changes {
		described[i] = string(change.Op) + " " + change.Path
		if change.Effect == computeattr.Replace {
			described[i] += " (needs a new VM)"
		}
	}
	return "neither one.vm.resize nor one.vm.updateconf can carry: " + strings.Join(described, ", ")
}

const contextSection = "CONTEXT"

// updatableKeys are what updateconf reads of a section that the VM already has.
// It ignores any other key without a word.
var updatableKeys = map[string][]string{
	"OS":        {"ARCH", "MACHINE", "KERNEL", "INITRD", "BOOTLOADER", "BOOT", "KERNEL_CMD", "ROOT", "SD_DISK_BUS", "UUID", "FIRMWARE", "FIRMWARE_FORMAT"},
	"FEATURES":  {"ACPI", "PAE", "APIC", "LOCALTIME", "HYPERV", "GUEST_AGENT", "VIRTIO_SCSI_QUEUES", "VIRTIO_BLK_QUEUES", "IOTHREADS"},
	"INPUT":     {"TYPE", "BUS"},
	"GRAPHICS":  {"TYPE", "LISTEN", "PASSWD", "KEYMAP", "COMMAND"},
	"VIDEO":     {"TYPE", "IOMMU", "ATS", "VRAM", "RESOLUTION"},
	"RAW":       {"TYPE", "DATA", "DATA_VMX", "VALIDATE"},
	"CPU_MODEL": {"MODEL", "FEATURES"},
}

// UpdateRequest returns the calls that carry out a plan made with [Rules]
// against the whole of the VM's template.
//
// If some changes need another call, or a new VM, the error is an
// [*UnsentError], and the Request is valid for the other changes. A provider
// that attaches disks or NICs itself finds those changes with [errors.As].
func UpdateRequest(plan computeattr.Plan) (Request, error) {
	u := update{merged: plan.Merged(), remote: plan.Input().Remote, removedFromContext: names{}}
	var unsent []computeattr.Change
	for _, change := range plan.Changes() {
		if !u.take(change) {
			unsent = append(unsent, change)
		}
	}
	resize, resizeErr := u.resizeTemplate()
	conf, confErr := u.confTemplate()
	if err := errors.Join(resizeErr, confErr); err != nil {
		return Request{}, err
	}
	request := Request{Resize: resize, UpdateConf: conf}
	if unsent != nil {
		return request, &UnsentError{Changes: unsent}
	}
	return request, nil
}

// EditRequest returns the request that turns base, a document as the server has
// it, into edited: the result of [ApplyCPU] or [EncodeMemory], say. It sends and
// refuses as [UpdateRequest] does.
func EditRequest(base, edited computeattr.Blob) (Request, error) {
	plan, err := preset.PlanEdit(Rules(), base, edited)
	if err != nil {
		return Request{}, err
	}
	return UpdateRequest(plan)
}

// update sorts a plan's changes into the two calls.
type update struct {
	merged, remote computeattr.Blob

	resized            []string
	reconfigured       bool
	contextChanged     bool
	removedFromContext names
}

// take reports whether the request will bring about a change.
func (u *update) take(change computeattr.Change) bool {
	name, key, _ := strings.Cut(strings.ToUpper(strings.TrimPrefix(change.Path, "/")), "/")
	switch {
	case name == "CPU" || name == "VCPU" || name == "MEMORY":
		if change.Op != computeattr.OpRemove { // to a resize, a missing value means "keep"
			u.resized = append(u.resized, name)
		}
		return change.Op != computeattr.OpRemove
	case name == "TOPOLOGY" && key == "CORES":
		return u.resizeSetsCores()
	case name == "NUMA_NODE" && key == "" && change.Op == computeattr.OpRemove:
		return u.resized != nil && hasAutomaticNodes(u.remote) // a resize makes them again
	case name == contextSection:
		return u.takeContext(change.Op, key)
	case updatableKeys[name] != nil:
		taken := u.canReconfigure(name, key, change.Op)
		u.reconfigured = u.reconfigured || taken
		return taken
	}
	return false
}

// resizeSetsCores reports whether the server's own sum gives the wanted CORES.
func (u *update) resizeSetsCores() bool {
	before, after := (&reader{doc: u.remote}).counts(), (&reader{doc: u.merged}).counts()
	return before.cores != 0 && after.online != before.online && after.online == before.sockets*after.cores*before.threads
}

func (u *update) canReconfigure(name, key string, op computeattr.Op) bool {
	if key == "" { // a whole section can come or go with all its keys
		_, second := u.merged.Get(strings.TrimSuffix(locate(u.merged, name), "/0") + "/1") // only the first would be read
		return op == computeattr.OpRemove || op == computeattr.OpAdd && lookup(u.merged, name).Kind() == computeattr.Object && !second
	}
	return slices.Contains(updatableKeys[name], key)
}

func (u *update) takeContext(op computeattr.Op, key string) bool {
	// The server keeps these for itself, and keeps a context that is left out.
	if key == "TARGET" || key == "DISK_ID" || isNICVariable(key) || key == "" && op != computeattr.OpAdd {
		return false
	}
	u.reconfigured, u.contextChanged = true, true
	if op == computeattr.OpRemove {
		u.removedFromContext[key] = true
	}
	return true
}

func isNICVariable(key string) bool {
	rest, ok := strings.CutPrefix(key, "ETH")
	return ok && rest != "" && startsWithDigit(rest)
}
