package proxmoxattr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

// Client makes the calls for the VMs of one node, in a safe order, through your own
// transport. The function sends a form to a path beneath /nodes/{node}, and returns
// the answer's body. Where that names a task, it waits for the task, and gives its
// failure as an error.
type Client func(ctx context.Context, method, path string, form url.Values) ([]byte, error)

// Read returns a VM's config, with what is pending; see [Parse].
func (c Client) Read(ctx context.Context, vmid string) (computeattr.Blob, error) {
	answer, err := c(ctx, http.MethodGet, vmPath(vmid)+"/pending", nil)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return Parse(answer)
}

// Create makes a VM from a config that has a vmid, and grows its imported images. Once
// the create call has succeeded it returns the vmid, even with an error from a later
// call. Before that it gives none, since a VM with that id may be someone else's.
func (c Client) Create(ctx context.Context, config computeattr.Blob) (vmid string, err error) {
	r, err := createRound(config)
	if err != nil {
		return "", err
	}
	if vmid = r.Params.Get("vmid"); vmid == "" {
		return "", &computeattr.Error{Path: "/vmid", Err: errors.New("a new VM needs one")}
	}
	// A guest that has started would leave pending what follows, and not see its disks grow.
	hasMoreCalls := len(r.Resizes)+len(r.Deferred) > 0
	startsLater := hasMoreCalls && pve.IsOn(r.Params.Get("start")) && !pve.IsOn(r.Params.Get("live-restore"))
	if startsLater {
		r.Params.Del("start")
	}
	if _, err := c(ctx, http.MethodPost, "/qemu", r.Params); err != nil {
		return "", fmt.Errorf("%w\nVM %s may exist all the same, since a task outlives its caller and a failed restore is not cleaned up. "+
			"If it is this one, import or destroy it before you try again", err, vmid)
	}
	r.Params = nil
	if err = c.finish(ctx, vmid, r); err == nil && startsLater {
		_, err = c(ctx, http.MethodPost, vmPath(vmid)+"/status/start", nil)
	}
	return vmid, err
}

// Update carries out a plan made from [Client.Read]. It fails, before it changes
// anything, if the config has changed since, or if a volume gets another key that only
// a stopped guest can give it. Where [Request] would defer a change,
// it reads the VM again and sends the rest. It never restarts the VM: see [Pending].
func (c Client) Update(ctx context.Context, vmid string, plan computeattr.Plan) error {
	if plan.Input().Remote.IsEmpty() {
		return errors.New("the plan was made from an empty document, so it would allocate each disk again")
	}
	r, err := updateRound(plan)
	if err == nil && r.needsShutdown != "" {
		err = c.requireStopped(ctx, vmid, r.needsShutdown)
	}
	if err != nil {
		return err
	}
	return c.finish(ctx, vmid, r)
}

func (c Client) requireStopped(ctx context.Context, vmid, path string) error {
	var status struct{ Data struct{ Status string } }
	answer, err := c(ctx, http.MethodGet, vmPath(vmid)+"/status/current", nil)
	if err == nil {
		err = json.Unmarshal(answer, &status)
	}
	if err == nil && status.Data.Status != "stopped" {
		return preset.ErrorAt(path, "the running guest would keep this volume's old key, and next start without it: shut it down first")
	}
	return err
}

// maxRounds allows for a removal that is taken back, a move, the options and the boot order.
const maxRounds = 4

func (c Client) finish(ctx context.Context, vmid string, r round) error {
	for n := 1; ; n++ {
		if err := c.send(ctx, vmid, r); err != nil || len(r.Deferred) == 0 || n == maxRounds {
			return err
		}
		remote, err := c.Read(ctx, vmid)
		if err == nil {
			r, err = r.next(remote)
		}
		if err != nil {
			return err
		}
	}
}

func (c Client) send(ctx context.Context, vmid string, r round) (err error) {
	digest := r.remote.Text("digest")
	call := func(method, name string, form url.Values) {
		if err != nil {
			return
		}
		if digest != "" { // each call changes it, so it guards only the first
			form.Set("digest", digest)
			digest = ""
		}
		if _, err = c(ctx, method, vmPath(vmid)+"/"+name, form); err != nil {
			err = fmt.Errorf("VM %s, %s: %w", vmid, name, err)
		}
	}
	if len(r.Params) > 0 {
		call(http.MethodPost, "config", r.Params) // unlike PUT it runs as a task, so an import cannot time out
	}
	for _, move := range r.Moves {
		form := url.Values{"disk": {move.Disk}, "storage": {move.Storage}}
		if move.Format != "" {
			form.Set("format", move.Format)
		}
		call(http.MethodPost, "move_disk", form)
	}
	for _, resize := range r.Resizes {
		call(http.MethodPut, "resize", url.Values{"disk": {resize.Disk}, "size": {strconv.FormatInt(resize.Bytes, 10)}})
	}
	return err
}

func vmPath(vmid string) string { return "/qemu/" + url.PathEscape(vmid) }
