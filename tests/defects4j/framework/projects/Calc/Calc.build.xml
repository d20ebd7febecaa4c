<project name="Calc">
    <java classname="calc.Generator">
        <sysproperty key="unit" value="m" />
    </java>
</project>
