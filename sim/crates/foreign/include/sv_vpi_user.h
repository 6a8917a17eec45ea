/* SystemVerilog's additions to the VPI, as far as they concern variables and scopes. */
#ifndef SV_VPI_USER_H
#define SV_VPI_USER_H

#include "vpi_user.h"

#define vpiPackage 600
#define vpiInterface 601
#define vpiProgram 602
#define vpiInterfaceArray 603
#define vpiProgramArray 604
#define vpiTypespec 605
#define vpiModport 606
#define vpiInterfaceTfDecl 607
#define vpiRefObj 608
#define vpiTypeParameter 609
#define vpiLongIntVar 610
#define vpiShortIntVar 611
#define vpiIntVar 612
#define vpiShortRealVar 613
#define vpiByteVar 614
#define vpiClassVar 615
#define vpiStringVar 616
#define vpiEnumVar 617
#define vpiStructVar 618
#define vpiUnionVar 619
#define vpiBitVar 620
#define vpiChandleVar 622
#define vpiPackedArrayVar 623
#define vpiLogicVar vpiReg
#define vpiArrayVar vpiRegArray
#define vpiVarBit vpiRegBit
#define vpiLogicNet vpiNet
#define vpiArrayNet vpiNetArray
#define vpiEnumNet 680
#define vpiIntegerNet 681
#define vpiTimeNet 682
#define vpiStructNet 683
#define vpiPackedArrayNet 693
#define vpiMember 742
#define vpiInstance 745
#define vpiPacked 630

#endif
