// Package peak tells how much memory a process took.
package peak
