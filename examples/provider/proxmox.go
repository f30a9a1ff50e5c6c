package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/computekit/computekit/platform/proxmoxattr"
)

// proxmoxNode is the transport to one node of the API that package fakeproxmox serves.
type proxmoxNode struct{ url string }

func proxmoxOf(meta any) proxmoxattr.Client { return proxmoxNode{meta.(*settings).proxmoxURL}.call }

// call is a [proxmoxattr.Client]. A node knows only its own VMs, so before it takes
// one for deleted, it asks the cluster whether the VM has migrated.
func (n proxmoxNode) call(ctx context.Context, method, path string, form url.Values) ([]byte, error) {
	body, err := n.await(ctx, method, path, form)
	if !errors.Is(err, errGone) {
		return body, err
	}
	root, _, _ := strings.Cut(n.url, "/nodes/")
	var cluster struct {
		Data []struct {
			VMID int
			Node string
		}
	}
	if err := (proxmoxNode{root}).get(ctx, "/cluster/resources?type=vm", &cluster); err != nil {
		return nil, err
	}
	for _, vm := range cluster.Data {
		if strings.HasPrefix(path+"/", fmt.Sprintf("/qemu/%d/", vm.VMID)) {
			n.url = root + "/nodes/" + url.PathEscape(vm.Node)
			if body, err = n.await(ctx, method, path, form); errors.Is(err, errGone) {
				err = fmt.Errorf("VM %d is moving between nodes: try again", vm.VMID)
			}
			break
		}
	}
	return body, err
}

// await makes a call, and waits for the task that its answer names.
func (n proxmoxNode) await(ctx context.Context, method, path string, form url.Values) ([]byte, error) {
	body, err := n.send(ctx, method, path, form)
	var task struct{ Data string }
	if err != nil || json.Unmarshal(body, &task) != nil || !strings.HasPrefix(task.Data, "UPID:") {
		return body, err
	}
	return body, poll(ctx, func() (bool, error) {
		var status struct {
			Data struct{ Status, ExitStatus string }
		}
		err := n.get(ctx, "/tasks/"+url.PathEscape(task.Data)+"/status", &status)
		isDone, exit := status.Data.Status == "stopped", status.Data.ExitStatus
		if isDone && exit != "OK" && !strings.HasPrefix(exit, "WARNINGS") {
			err = errors.New(exit)
		}
		return isDone, err
	})
}

func poll(ctx context.Context, isDone func() (bool, error)) error {
	for {
		if done, err := isDone(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

func (n proxmoxNode) get(ctx context.Context, path string, answer any) error {
	body, err := n.send(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, answer)
}

func (n proxmoxNode) send(ctx context.Context, method, path string, form url.Values) ([]byte, error) {
	if n.url == "" {
		return nil, errors.New("set proxmox_url in the provider block")
	}
	address, content := strings.TrimSuffix(n.url, "/")+path, form.Encode()
	if method == http.MethodDelete { // The server takes no body with it.
		address, content = address+"?"+content, ""
	}
	resp, err := exchange(ctx, method, address, "application/x-www-form-urlencoded", content)
	if err != nil || resp.code == http.StatusOK {
		return resp.body, err
	}
	// The reason for a 400 is in the body's errors. An older server has its message only in the status line.
	reason := resp.status + " " + strings.TrimSpace(string(resp.body))
	if strings.Contains(reason, ".conf' does not exist") {
		return nil, errGone
	}
	return nil, fmt.Errorf("%s %s: %s", method, path, reason)
}
