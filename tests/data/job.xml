<profile_xml><definitions thread="*">
<metric id="0"><name>TIME</name></metric>
<metric id="1"><name>CPU_TIME</name></metric>
<event id="0"><name>.TAU application</name><group>TAU_UTILITY</group></event>
<event id="1"><name>.TAU application =&gt; [CONTEXT] .TAU application</name><group>TAU_SAMPLE_CONTEXT|TAU_CALLPATH</group></event>
<event id="2"><name>.TAU application =&gt; [CONTEXT] .TAU application =&gt; [SAMPLE] [kernel]</name><group>TAU_SAMPLE|TAU_CALLPATH</group></event>
<event id="3"><name>.TAU application =&gt; int main(int, char **) C [{job.c} {11,1}-{19,1}]</name><group>TAU_CALLPATH|TAU_DEFAULT</group></event>
<event id="4"><name>MPI_Bcast()</name><group>MPI</group></event>
<event id="5"><name>MPI_Finalize()</name><group>MPI</group></event>
<event id="6"><name>MPI_Init()</name><group>MPI</group></event>
<event id="7"><name>[CONTEXT] .TAU application</name><group>TAU_SAMPLE_CONTEXT</group></event>
<event id="8"><name>[CONTEXT] MPI_Init()</name><group>TAU_SAMPLE_CONTEXT</group></event>
<event id="9"><name>[CONTEXT] void solve(void) C [{job.c} {6,1}-{9,1}]</name><group>TAU_SAMPLE_CONTEXT</group></event>
<event id="10"><name>[SAMPLE] [kernel]</name><group>TAU_SAMPLE</group></event>
<event id="11"><name>[SAMPLE] do_lookup_x [{./elf/dl-lookup.c} {413}]</name><group>TAU_SAMPLE</group></event>
<event id="12"><name>[SAMPLE] solve [{/tmp/example/job.c} {8}]</name><group>TAU_SAMPLE</group></event>
<event id="13"><name>[UNWIND] [unknown callers]</name><group>TAU_UNWIND</group></event>
<event id="14"><name>[UNWIND] _dl_fixup [{./elf/dl-runtime.c} {95}]</name><group>TAU_UNWIND</group></event>
<event id="15"><name>[UNWIND] _dl_lookup_symbol_x [{./elf/dl-lookup.c} {776}]</name><group>TAU_UNWIND</group></event>
<event id="16"><name>[UNWIND] _dl_runtime_resolve_xsavec [{../sysdeps/x86_64/dl-trampoline.h} {130}]</name><group>TAU_UNWIND</group></event>
<event id="17"><name>[UNWIND] main [{/tmp/example/job.c} {15}]</name><group>TAU_UNWIND</group></event>
<event id="18"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}]</name><group>TAU_DEFAULT</group></event>
<event id="19"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; MPI_Bcast()</name><group>TAU_CALLPATH|MPI</group></event>
<event id="20"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; MPI_Finalize()</name><group>TAU_CALLPATH|MPI</group></event>
<event id="21"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; MPI_Init()</name><group>TAU_CALLPATH|MPI</group></event>
<event id="22"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; MPI_Init() =&gt; [CONTEXT] MPI_Init()</name><group>TAU_SAMPLE_CONTEXT|TAU_CALLPATH</group></event>
<event id="23"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; MPI_Init() =&gt; [CONTEXT] MPI_Init() =&gt; [UNWIND] _dl_fixup [{./elf/dl-runtime.c} {95}]</name><group>TAU_UNWIND|TAU_SAMPLE|TAU_CALLPATH</group></event>
<event id="24"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; MPI_Init() =&gt; [CONTEXT] MPI_Init() =&gt; [UNWIND] _dl_fixup [{./elf/dl-runtime.c} {95}] =&gt; [UNWIND] _dl_lookup_symbol_x [{./elf/dl-lookup.c} {776}]</name><group>TAU_UNWIND|TAU_SAMPLE|TAU_CALLPATH</group></event>
<event id="25"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; MPI_Init() =&gt; [CONTEXT] MPI_Init() =&gt; [UNWIND] _dl_fixup [{./elf/dl-runtime.c} {95}] =&gt; [UNWIND] _dl_lookup_symbol_x [{./elf/dl-lookup.c} {776}] =&gt; [SAMPLE] do_lookup_x [{./elf/dl-lookup.c} {413}]</name><group>TAU_SAMPLE|TAU_CALLPATH</group></event>
<event id="26"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; void solve(void) C [{job.c} {6,1}-{9,1}]</name><group>TAU_CALLPATH|TAU_USER</group></event>
<event id="27"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; void solve(void) C [{job.c} {6,1}-{9,1}] =&gt; [CONTEXT] void solve(void) C [{job.c} {6,1}-{9,1}]</name><group>TAU_SAMPLE_CONTEXT|TAU_CALLPATH</group></event>
<event id="28"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; void solve(void) C [{job.c} {6,1}-{9,1}] =&gt; [CONTEXT] void solve(void) C [{job.c} {6,1}-{9,1}] =&gt; [UNWIND] main [{/tmp/example/job.c} {15}]</name><group>TAU_UNWIND|TAU_SAMPLE|TAU_CALLPATH</group></event>
<event id="29"><name>int main(int, char **) C [{job.c} {11,1}-{19,1}] =&gt; void solve(void) C [{job.c} {6,1}-{9,1}] =&gt; [CONTEXT] void solve(void) C [{job.c} {6,1}-{9,1}] =&gt; [UNWIND] main [{/tmp/example/job.c} {15}] =&gt; [SAMPLE] solve [{/tmp/example/job.c} {8}]</name><group>TAU_SAMPLE|TAU_CALLPATH</group></event>
<event id="30"><name>void solve(void) C [{job.c} {6,1}-{9,1}]</name><group>TAU_USER</group></event>
<userevent id="0"><name>Message size for broadcast</name></userevent>
</definitions>
</profile_xml>
<profile_xml><thread id="0.0.0.8757" node="0" context="0" thread="0"><metadata>
<attribute><name>CPU Cores</name><value>1</value></attribute>
<attribute><name>CPU Type</name><value>AMD EPYC</value></attribute>
<attribute><name>CWD</name><value>/tmp/example</value></attribute>
<attribute><name>Command Line</name><value>./job</value></attribute>
<attribute><name>Executable</name><value>/tmp/example/job</value></attribute>
<attribute><name>Hostname</name><value>vm</value></attribute>
<attribute><name>Local Time</name><value>2026-12-25T14:38:46+0000</value></attribute>
<attribute><name>MPI Library</name><value>Open MPI v4.1.4</value></attribute>
<attribute><name>MPI Processor Name</name><value>vm</value></attribute>
<attribute><name>Major Page Faults</name><value>2</value></attribute>
<attribute><name>Minor Page Faults</name><value>1376</value></attribute>
<attribute><name>Node Name</name><value>vm</value></attribute>
<attribute><name>OS Machine</name><value>x86_64</value></attribute>
<attribute><name>OS Name</name><value>Linux</value></attribute>
<attribute><name>OS Release</name><value>7.3.0-fc-v793</value></attribute>
<attribute><name>PROFILEDIR</name><value>.</value></attribute>
<attribute><name>Peak Resident Size (KB)</name><value>11908</value></attribute>
<attribute><name>Starting Timestamp</name><value>1798209526614114</value></attribute>
<attribute><name>System Time (usec)</name><value>35678</value></attribute>
<attribute><name>TAUT_COLLECT</name><value>none</value></attribute>
<attribute><name>TAUT_EXEC</name><value>off</value></attribute>
<attribute><name>TAUT_FINALIZE</name><value>exit</value></attribute>
<attribute><name>TAUT_PATH_LIMIT</name><value>500000</value></attribute>
<attribute><name>TAUT_TRACE_ALIGN</name><value>on</value></attribute>
<attribute><name>TAU_CALLPATH</name><value>on</value></attribute>
<attribute><name>TAU_CALLPATH_DEPTH</name><value>2</value></attribute>
<attribute><name>TAU_COMM_MATRIX</name><value>off</value></attribute>
<attribute><name>TAU_COMPENSATE</name><value>off</value></attribute>
<attribute><name>TAU_EBS_KEEP_UNRESOLVED_ADDR</name><value>off</value></attribute>
<attribute><name>TAU_EBS_PERIOD</name><value>40000</value></attribute>
<attribute><name>TAU_EBS_RESOLUTION</name><value>line</value></attribute>
<attribute><name>TAU_EBS_SOURCE</name><value>itimer</value></attribute>
<attribute><name>TAU_EBS_UNWIND</name><value>off</value></attribute>
<attribute><name>TAU_EBS_UNWIND_DEPTH</name><value>2</value></attribute>
<attribute><name>TAU_INTERRUPT_INTERVAL</name><value>10</value></attribute>
<attribute><name>TAU_METRICS</name><value>TIME:CPU_TIME</value></attribute>
<attribute><name>TAU_PROFILE</name><value>on</value></attribute>
<attribute><name>TAU_PROFILE_FORMAT</name><value>profile</value></attribute>
<attribute><name>TAU_SAMPLING</name><value>on</value></attribute>
<attribute><name>TAU_THROTTLE</name><value>on</value></attribute>
<attribute><name>TAU_THROTTLE_NUMCALLS</name><value>100000</value></attribute>
<attribute><name>TAU_THROTTLE_PERCALL</name><value>10</value></attribute>
<attribute><name>TAU_TRACE</name><value>off</value></attribute>
<attribute><name>TAU_TRACE_FORMAT</name><value>tau</value></attribute>
<attribute><name>TAU_TRACK_IO_PARAMS</name><value>off</value></attribute>
<attribute><name>TAU_TRACK_MEMORY_FOOTPRINT</name><value>off</value></attribute>
<attribute><name>TAU_TRACK_MESSAGE</name><value>off</value></attribute>
<attribute><name>TAU_VERBOSE</name><value>off</value></attribute>
<attribute><name>TRACEDIR</name><value>.</value></attribute>
<attribute><name>Taut Overhead (usec)</name><value>0.213</value></attribute>
<attribute><name>Taut Ranks</name><value>2</value></attribute>
<attribute><name>Taut Run</name><value>70a2d9b3b3fcd19a</value></attribute>
<attribute><name>Taut Sample Period</name><value>40000</value></attribute>
<attribute><name>Taut Sample Source</name><value>CPU time (perf)</value></attribute>
<attribute><name>Taut Tick (usec)</name><value>4000</value></attribute>
<attribute><name>Taut Version</name><value>1.0.0</value></attribute>
<attribute><name>Thread Name</name><value>job</value></attribute>
<attribute><name>UTC Time</name><value>2026-12-25T14:38:46Z</value></attribute>
<attribute><name>User Time (usec)</name><value>269045</value></attribute>
<attribute><name>pid</name><value>8757</value></attribute>
<attribute><name>tid</name><value>8757</value></attribute>
<attribute><name>Ending Timestamp</name><value>1798209528377426</value></attribute>
</metadata>
</thread>
<profile thread="0.0.0.8757">
<interval_data metrics="0 1 ">
0 1 1 431 1744479 338 294784
18 1 8 843.608 1744048.065 776.952 294445.808
3 1 8 843.608 1744048.065 776.952 294445.808
6 1 0 342674.882 342674.882 29395.657 29395.657
21 1 0 342674.882 342674.882 29395.657 29395.657
30 3 0 1325009.808 1325009.808 259311.057 259311.057
26 3 0 1325009.808 1325009.808 259311.057 259311.057
4 3 0 168.405 168.405 168.827 168.827
19 3 0 168.405 168.405 168.827 168.827
5 1 0 75351.361 75351.361 4793.315 4793.315
20 1 0 75351.361 75351.361 4793.315 4793.315
8 1 0 0 40000 0 0
22 1 0 0 40000 0 0
13 1 0 0 40000 0 0
16 1 0 0 40000 0 0
14 1 0 0 40000 0 0
15 1 0 0 40000 0 0
11 1 0 40000 40000 0 0
23 1 0 0 40000 0 0
24 1 0 0 40000 0 0
25 1 0 40000 40000 0 0
9 7 0 0 280000 0 0
27 7 0 0 280000 0 0
17 7 0 0 280000 0 0
12 7 0 280000 280000 0 0
28 7 0 0 280000 0 0
29 7 0 280000 280000 0 0
</interval_data>
<atomic_data>
0 3 4 4 4 48
</atomic_data>
</profile>
</profile_xml>
<profile_xml><thread id="1.0.0.8759" node="1" context="0" thread="0"><metadata>
<attribute><name>CPU Cores</name><value>1</value></attribute>
<attribute><name>CPU Type</name><value>AMD EPYC</value></attribute>
<attribute><name>CWD</name><value>/tmp/example</value></attribute>
<attribute><name>Command Line</name><value>./job</value></attribute>
<attribute><name>Executable</name><value>/tmp/example/job</value></attribute>
<attribute><name>Hostname</name><value>vm</value></attribute>
<attribute><name>Local Time</name><value>2026-12-25T14:38:46+0000</value></attribute>
<attribute><name>MPI Library</name><value>Open MPI v4.1.4</value></attribute>
<attribute><name>MPI Processor Name</name><value>vm</value></attribute>
<attribute><name>Major Page Faults</name><value>2</value></attribute>
<attribute><name>Minor Page Faults</name><value>1369</value></attribute>
<attribute><name>Node Name</name><value>vm</value></attribute>
<attribute><name>OS Machine</name><value>x86_64</value></attribute>
<attribute><name>OS Name</name><value>Linux</value></attribute>
<attribute><name>OS Release</name><value>7.3.0-fc-v793</value></attribute>
<attribute><name>PROFILEDIR</name><value>.</value></attribute>
<attribute><name>Peak Resident Size (KB)</name><value>11936</value></attribute>
<attribute><name>Starting Timestamp</name><value>1798209526591986</value></attribute>
<attribute><name>System Time (usec)</name><value>39402</value></attribute>
<attribute><name>TAUT_COLLECT</name><value>none</value></attribute>
<attribute><name>TAUT_EXEC</name><value>off</value></attribute>
<attribute><name>TAUT_FINALIZE</name><value>exit</value></attribute>
<attribute><name>TAUT_PATH_LIMIT</name><value>500000</value></attribute>
<attribute><name>TAUT_TRACE_ALIGN</name><value>on</value></attribute>
<attribute><name>TAU_CALLPATH</name><value>on</value></attribute>
<attribute><name>TAU_CALLPATH_DEPTH</name><value>2</value></attribute>
<attribute><name>TAU_COMM_MATRIX</name><value>off</value></attribute>
<attribute><name>TAU_COMPENSATE</name><value>off</value></attribute>
<attribute><name>TAU_EBS_KEEP_UNRESOLVED_ADDR</name><value>off</value></attribute>
<attribute><name>TAU_EBS_PERIOD</name><value>40000</value></attribute>
<attribute><name>TAU_EBS_RESOLUTION</name><value>line</value></attribute>
<attribute><name>TAU_EBS_SOURCE</name><value>itimer</value></attribute>
<attribute><name>TAU_EBS_UNWIND</name><value>off</value></attribute>
<attribute><name>TAU_EBS_UNWIND_DEPTH</name><value>2</value></attribute>
<attribute><name>TAU_INTERRUPT_INTERVAL</name><value>10</value></attribute>
<attribute><name>TAU_METRICS</name><value>TIME:CPU_TIME</value></attribute>
<attribute><name>TAU_PROFILE</name><value>on</value></attribute>
<attribute><name>TAU_PROFILE_FORMAT</name><value>profile</value></attribute>
<attribute><name>TAU_SAMPLING</name><value>on</value></attribute>
<attribute><name>TAU_THROTTLE</name><value>on</value></attribute>
<attribute><name>TAU_THROTTLE_NUMCALLS</name><value>100000</value></attribute>
<attribute><name>TAU_THROTTLE_PERCALL</name><value>10</value></attribute>
<attribute><name>TAU_TRACE</name><value>off</value></attribute>
<attribute><name>TAU_TRACE_FORMAT</name><value>tau</value></attribute>
<attribute><name>TAU_TRACK_IO_PARAMS</name><value>off</value></attribute>
<attribute><name>TAU_TRACK_MEMORY_FOOTPRINT</name><value>off</value></attribute>
<attribute><name>TAU_TRACK_MESSAGE</name><value>off</value></attribute>
<attribute><name>TAU_VERBOSE</name><value>off</value></attribute>
<attribute><name>TRACEDIR</name><value>.</value></attribute>
<attribute><name>Taut Overhead (usec)</name><value>0.213</value></attribute>
<attribute><name>Taut Ranks</name><value>2</value></attribute>
<attribute><name>Taut Run</name><value>70a2d9b3b3fcd19a</value></attribute>
<attribute><name>Taut Sample Period</name><value>40000</value></attribute>
<attribute><name>Taut Sample Source</name><value>CPU time (perf)</value></attribute>
<attribute><name>Taut Tick (usec)</name><value>4000</value></attribute>
<attribute><name>Taut Version</name><value>1.0.0</value></attribute>
<attribute><name>Thread Name</name><value>job</value></attribute>
<attribute><name>UTC Time</name><value>2026-12-25T14:38:46Z</value></attribute>
<attribute><name>User Time (usec)</name><value>325940</value></attribute>
<attribute><name>pid</name><value>8759</value></attribute>
<attribute><name>tid</name><value>8759</value></attribute>
<attribute><name>Ending Timestamp</name><value>1798209528376604</value></attribute>
</metadata>
</thread>
<profile thread="1.0.0.8759">
<interval_data metrics="0 1 ">
0 1 1 487 1761055 353 355749
18 1 8 1122.061 1760568.408 1039.906 355395.942
3 1 8 1122.061 1760568.408 1039.906 355395.942
6 1 0 359670.286 359670.286 34341.964 34341.964
21 1 0 359670.286 359670.286 34341.964 34341.964
30 3 0 1121492.955 1121492.955 260665.177 260665.177
26 3 0 1121492.955 1121492.955 260665.177 260665.177
4 3 0 209889.027 209889.027 55324.531 55324.531
19 3 0 209889.027 209889.027 55324.531 55324.531
5 1 0 68394.079 68394.079 4024.364 4024.364
20 1 0 68394.079 68394.079 4024.364 4024.364
9 7 0 0 280000 0 0
27 7 0 0 280000 0 0
17 7 0 0 280000 0 0
12 7 0 280000 280000 0 0
28 7 0 0 280000 0 0
29 7 0 280000 280000 0 0
7 2 0 0 80000 0 0
1 2 0 0 80000 0 0
10 2 0 80000 80000 0 0
2 2 0 80000 80000 0 0
</interval_data>
<atomic_data>
0 3 4 4 4 48
</atomic_data>
</profile>
</profile_xml>
