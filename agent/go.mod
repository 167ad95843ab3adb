module tunediff/agent

go 1.24

require (
	github.com/go-sql-driver/mysql v1.9.3
	github.com/klauspost/compress v1.18.0
	github.com/lib/pq v1.10.9
	go.yaml.in/yaml/v3 v3.0.4
	golang.org/x/sys v0.30.0
)

require (
	filippo.io/edwards25519 v1.1.0 // indirect
	github.com/BurntSushi/toml v1.4.1-0.20240526193622-a339e1f7089c // indirect
	golang.org/x/exp/typeparams v0.0.0-20231108232855-2478ac86f678 // indirect
	golang.org/x/mod v0.23.0 // indirect
	golang.org/x/sync v0.11.0 // indirect
	golang.org/x/tools v0.30.0 // indirect
	honnef.co/go/tools v0.6.1 // indirect
)

tool honnef.co/go/tools/cmd/staticcheck
