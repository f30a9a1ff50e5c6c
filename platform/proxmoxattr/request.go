package proxmoxattr

import (
	"errors"
	"net/url"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Request holds the calls that carry out a plan. Make them in the order of the
// fields; the paths are beneath /nodes/{node}/qemu/{vmid}. A [Client] does so.
type Request struct {
	// Params is the form for PUT config, with secrets as they are. Skip the call
	// if it is empty: the server refuses a request that sets nothing.
	Params url.Values
	// Moves are for POST move_disk.
	Moves []Move
	// Resizes are for PUT resize.
	Resizes []Resize
	// Deferred lists the keys with a change that cannot safely go with these calls,
	// such as an option of a disk that moves. The next plan has what is left.
	Deferred []string
}

// Move copies a disk to another storage or format.
type Move struct {
	// Disk is the disk's key, such as "scsi0".
	Disk string
	// Storage is where the disk goes.
	Storage string
	// Format is the image format, or "" to leave that to the server.
	Format string
}

// Resize grows a disk.
type Resize struct {
	// Disk is the disk's key, such as "scsi0".
	Disk string
	// Bytes is the new size, which the call's size parameter takes as it is.
	Bytes int64
}

// UpdateRequest returns the calls for a plan made with [Rules].
//
// Only keys that change are sent, so one that only root may set is never sent
// needlessly, and removals are listed in the delete parameter. A removed disk is
// detached, not destroyed. An existing disk is never allocated again: a new size
// is a [Resize], and a new storage a [Move].
//
// A plan that is [computeattr.Refused], or that needs a new guest, gives a
// [*computeattr.Error].
func UpdateRequest(plan computeattr.Plan) (Request, error) {
	r, err := updateRound(plan)
	return r.Request, err
}

// EditRequest returns the request that turns base, a document as the server has
// it, into edited: the result of [ApplyCPU] or [EncodeMemory], say. It sends and
// refuses as [UpdateRequest] does.
//
// With an empty base it makes a guest. Params is then the form for POST
// /nodes/{node}/qemu, with every value of edited, and Resizes grow the imported images.
func EditRequest(base, edited computeattr.Blob) (Request, error) {
	base, baseErr := unwrapped(base)
	edited, editedErr := unwrapped(edited)
	if err := errors.Join(baseErr, editedErr); err != nil {
		return Request{}, err
	}
	if base.IsEmpty() {
		r, err := createRound(edited)
		return r.Request, err
	}
	plan, err := preset.PlanEdit(Rules(), base, edited)
	if err != nil {
		return Request{}, err
	}
	return UpdateRequest(plan)
}
