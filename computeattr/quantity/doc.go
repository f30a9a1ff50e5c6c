// Package quantity reads and writes sizes and CPU amounts in each platform's
// spelling, with exact arithmetic.
//
// One text can mean different amounts, so every call names a [Dialect]:
//
//	text    Kubernetes   Libvirt      Binary
//	2G      2000000000   2147483648   2147483648
//	2GB     error        2000000000   2147483648
//	2Gi     2147483648   error        2147483648
//	2GiB    error        2147483648   2147483648
//	512m    0.512        536870912    536870912
//
// A number may have 128 digits and an exponent from -128 to 128. Errors never
// quote the text, which may be secret.
package quantity
