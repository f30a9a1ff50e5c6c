// Command fakeforeman serves an imitation of Foreman on a free loopback port.
// It prints its address, and runs until it is interrupted.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := fakeforeman.Start()
	defer server.Close()
	fmt.Println(server.URL)
	<-ctx.Done()
}
