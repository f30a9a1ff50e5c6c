// Package scalar reads and compares the values of APIs that grew out of web
// forms, where 2 and "2" are one value and "" is none. It also has the rules
// that the presets for such APIs are built from.
package scalar
