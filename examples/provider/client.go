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

// exchange makes one HTTP call, and returns the answer with its body.
func exchange(ctx context.Context, method, address, contentType, content string) (*http.Response, []byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(content))
	if err != nil {
		return nil, nil, err
	}
	req.Header.Set("Content-Type", contentType)
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	if err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(resp.Body)
	return resp, body, errors.Join(err, resp.Body.Close())
}
