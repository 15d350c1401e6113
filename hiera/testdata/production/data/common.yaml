platform::cpus: "0"
