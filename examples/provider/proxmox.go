package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/computekit/computekit/platform/proxmoxattr"
)

// proxmoxNode is the transport to one node of the API that package fakeproxmox serves.
type proxmoxNode struct {
	url  string
	http *http.Client
}

func proxmoxOf(meta any) proxmoxattr.Client {
	return proxmoxNode{meta.(*settings).proxmoxURL, &http.Client{Timeout: time.Minute}}.call
}

var errNoSuchVM = errors.New("no such VM")

// call is a [proxmoxattr.Client]: it waits for the task that an answer names.
func (n proxmoxNode) call(ctx context.Context, method, path string, form url.Values) ([]byte, error) {
	body, err := n.send(ctx, method, path, form)
	var task struct{ Data string }
	if err != nil || json.Unmarshal(body, &task) != nil || !strings.HasPrefix(task.Data, "UPID:") {
		return body, err
	}
	for {
		var status struct {
			Data struct{ Status, ExitStatus string }
		}
		answer, err := n.send(ctx, http.MethodGet, "/tasks/"+url.PathEscape(task.Data)+"/status", nil)
		if err == nil {
			err = json.Unmarshal(answer, &status)
		}
		switch exit := status.Data.ExitStatus; {
		case err != nil:
			return nil, err
		case exit == "OK" || strings.HasPrefix(exit, "WARNINGS"):
			return body, nil
		case status.Data.Status == "stopped":
			return nil, errors.New(exit)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

func (n proxmoxNode) send(ctx context.Context, method, path string, form url.Values) ([]byte, error) {
	if n.url == "" {
		return nil, errors.New("set proxmox_url in the provider block")
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(n.url, "/")+path, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := n.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close() //nolint:errcheck // Nothing is lost when a read body fails to close.
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode == http.StatusOK {
		return body, err
	}
	var failure struct{ Message string }
	if json.Unmarshal(body, &failure) == nil && strings.Contains(failure.Message, ".conf' does not exist") {
		return nil, errNoSuchVM
	}
	return nil, fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, strings.TrimSpace(failure.Message))
}
