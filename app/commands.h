/* The commands. Each takes the arguments from its own name on, and returns the exit status. */
#ifndef APP_COMMANDS_H
#define APP_COMMANDS_H

int command_run(int argc, char **argv);
int command_batch(int argc, char **argv);
int command_reconstruct(int argc, char **argv);
int command_rig(int argc, char **argv);
int command_calibrate(int argc, char **argv);
int command_offsets(int argc, char **argv);
int command_spectra(int argc, char **argv);
int command_taps(int argc, char **argv);
int command_elphel(int argc, char **argv);
int command_synth(int argc, char **argv);
int command_eval(int argc, char **argv);
int command_bench(int argc, char **argv);

int calibrate_target(int argc, char **argv);
int calibrate_kernels(int argc, char **argv);
int calibrate_align(int argc, char **argv);

#endif
