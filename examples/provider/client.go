package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
)

// errGone is how each API's client reports a resource that does not exist.
var errGone = errors.New("not found")

// unlessGone is for a delete, which has nothing to do then.
func unlessGone(err error) error {
	if errors.Is(err, errGone) {
		return nil
	}
	return err
}

type reply struct {
	code   int
	status string
	body   []byte
}

// exchange makes one HTTP call.
func exchange(ctx context.Context, method, address, contentType, content string) (reply, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(content))
	if err != nil {
		return reply{}, err
	}
	req.Header.Set("Content-Type", contentType)
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	if err != nil {
		return reply{}, err
	}
	body, err := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.Status, body}, errors.Join(err, resp.Body.Close())
}
