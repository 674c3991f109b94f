// Loads a filter of order ids that PostgreSQL built, then checks ids without a query.
//
//	psql -f ../orders.sql
//	go mod init example && go mod tidy
//	psql -XAtf export.sql | go run . 17 5000
//
// With a database driver, scan bf_export's result into a []byte and use ReadFrom.
package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"

	"github.com/bits-and-blooms/bloom/v3"
)

// key must match the key encoding in export.sql, int64be.
func key(id int64) []byte {
	bytes := make([]byte, 8)
	binary.BigEndian.PutUint64(bytes, uint64(id))
	return bytes
}

func main() {
	var orders bloom.BloomFilter
	if err := json.NewDecoder(os.Stdin).Decode(&orders); err != nil {
		log.Fatalf("reading the filter: %v", err)
	}
	for _, arg := range os.Args[1:] {
		id, err := strconv.ParseInt(arg, 10, 64)
		if err != nil {
			log.Fatal(err)
		}
		if orders.Test(key(id)) {
			fmt.Println(id, "may exist")
		} else {
			fmt.Println(id, "is absent")
		}
	}
}
