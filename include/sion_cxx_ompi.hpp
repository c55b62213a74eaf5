/* There is no hybrid class; use sion_paropen_ompi. Programs include this file all the same. */
