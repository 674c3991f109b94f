<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
	"https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Likely faults and names. Layout is left to clang-format. -->
<module name="Checker">
	<property name="charset" value="UTF-8"/>
	<module name="TreeWalker">
		<module name="AvoidStarImport"/>
		<module name="RedundantImport"/>
		<module name="UnusedImports"/>

		<module name="CovariantEquals"/>
		<module name="DefaultComesLast"/>
		<module name="EmptyCatchBlock"/>
		<module name="EmptyStatement"/>
		<module name="EqualsHashCode"/>
		<module name="FallThrough"/>
		<module name="MissingSwitchDefault"/>
		<module name="SimplifyBooleanExpression"/>
		<module name="SimplifyBooleanReturn"/>
		<module name="StringLiteralEquality"/>

		<module name="ArrayTypeStyle"/>
		<module name="ModifierOrder"/>
		<module name="RedundantModifier"/>
		<module name="UpperEll"/>

		<module name="LocalVariableName"/>
		<module name="MemberName"/>
		<module name="MethodName"/>
		<module name="ParameterName"/>
		<module name="TypeName"/>
	</module>
</module>
