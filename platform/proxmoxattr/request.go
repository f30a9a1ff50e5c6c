package proxmoxattr

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/pve"
)

// Request holds the calls that carry out a plan. Make them in the order of the
// fields; the paths are beneath /nodes/{node}/qemu/{vmid}.
type Request struct {
	// Params is the form for PUT config, with secrets as they are. Skip the call
	// if it is empty: the server refuses a request that sets nothing.
	Params url.Values
	// Moves are for POST move_disk.
	Moves []Move
	// Resizes are for PUT resize.
	Resizes []Resize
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
// What no update can do, such as shrinking a disk, gives a [*computeattr.Error].
func UpdateRequest(plan computeattr.Plan) (Request, error) {
	settings, err := pve.Changed(plan, "")
	if err := cmp.Or(err, plan.Refusal()); err != nil {
		return Request{}, err
	}
	request := Request{Params: url.Values{}}
	var deletes []string
	for _, s := range settings {
		b, isDisk := busOf(s.Key)
		switch {
		case slices.Contains(strings.Fields(originKeys), s.Key):
			err = fault.At(s.Path, "a change needs a new guest")
		case s.After == "":
			deletes = append(deletes, s.Key)
		case isDisk && s.Before != "":
			err = request.updateDisk(b, s)
		default:
			request.Params.Set(s.Key, s.After)
		}
		if err != nil {
			return Request{}, err
		}
	}
	if len(deletes) > 0 {
		request.Params.Set("delete", strings.Join(deletes, ","))
	}
	return request, nil
}

// EditRequest returns the request that turns base, a document as the server has
// it, into edited: the result of [ApplyCPU] or [EncodeMemory], say. It sends and
// refuses as [UpdateRequest] does.
func EditRequest(base, edited computeattr.Blob) (Request, error) {
	base, baseErr := unwrapped(base)
	edited, editedErr := unwrapped(edited)
	if err := errors.Join(baseErr, editedErr); err != nil {
		return Request{}, err
	}
	plan, err := preset.PlanEdit(Rules(), base, edited)
	if err != nil {
		return Request{}, err
	}
	return UpdateRequest(plan)
}
