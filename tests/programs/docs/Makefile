CC = mpicc

app:
	$(CC) -O1 -g src/app.c -o $@

# What the manual takes for granted: a program, its build's database, and runs to read.
runs:
	mkdir build
	printf '[{"directory": "%s", "file": "src/app.c", "command": "cc %s -c src/app.c"}]\n' \
		"$$PWD" "$$(mpicc -show | grep -o -- '-I[^ ]*' | xargs)" >build/compile_commands.json
	tau_cc.sh -optTauSelectFile=select.tau -O1 -g src/app.c -o app
	TAU_CALLPATH=1 TAU_TRACE=1 TAU_PROFILE=1 PROFILEDIR=before TRACEDIR=before mpirun -np 2 ./app
	mpicc -O1 -g src/app.c -o serial-app
	cp -R before after
	cp -R before/. .

.PHONY: app runs
