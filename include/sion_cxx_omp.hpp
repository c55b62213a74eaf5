/* There is no class for OpenMP; use sion_paropen_omp. Programs include this file all the same. */
