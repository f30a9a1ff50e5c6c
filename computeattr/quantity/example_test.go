package quantity_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr/quantity"
)

func ExampleDialect_Parse() {
	for _, dialect := range []quantity.Dialect{quantity.Kubernetes, quantity.Libvirt} {
		amount, err := dialect.Parse("2G")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(dialect, amount)
	}
	// Output:
	// kubernetes 2000000000
	// libvirt 2147483648
}

func ExampleDialect_Format() {
	memory, err := quantity.Binary.ParseIn("4096", "MiB")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(quantity.Kubernetes.Format(memory))
	// Output: 4Gi
}
